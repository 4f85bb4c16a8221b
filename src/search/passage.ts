import type { Steps } from '../base/pace';
import { toNfc } from '../base/unicode';
import { lineEnd, lineStart, nextLineStart, textStart } from '../markdown/lines';
import type { Folding } from './fold';
import type { Needle } from './needle';
import type { Regex } from './regex';

/** A piece of text that patterns are matched against, prepared at most once for each kind of pattern. */
export class Passage {
  private folding?: Folding;
  private foldedText = '';
  private clean?: string;

  constructor(
    readonly text: string,
    /** Where it lies in its file's text. */
    readonly start = 0,
  ) {}

  folded(folding: Folding): string {
    if (folding !== this.folding) this.foldedText = folding.text(this.text);
    this.folding = folding;
    return this.foldedText;
  }

  *contains(needle: Needle): Steps<boolean> {
    // Most matches are spelled as they were typed, and then only their own line needs folding.
    const typed = this.folding === needle.folding ? -1 : this.text.indexOf(needle.source);
    const line = typed < 0 ? '' : this.text.slice(lineStart(this.text, typed), lineEnd(this.text, typed));
    if (line && (yield* needle.search(needle.folding.text(line))) >= 0) return true;
    return (yield* needle.search(this.folded(needle.folding))) >= 0;
  }

  *matches(regex: Regex): Steps<boolean> {
    return (yield* regex.search(this.cleaned())) >= 0;
  }

  /** An offset in `text` on the line of the first match and near it, or -1. */
  *locate(regex: Regex): Steps<number> {
    const clean = this.cleaned();
    const found = yield* regex.search(clean);
    if (found < 0) return -1;
    let cleanLine = 0;
    let line = 0;
    for (let end = clean.indexOf('\n'); end >= 0 && end < found; end = clean.indexOf('\n', end + 1)) {
      cleanLine = end + 1;
      line = nextLineStart(this.text, line);
    }
    return Math.min(line + found - cleanLine, lineEnd(this.text, line));
  }

  /** A regular expression sees every note as if saved in NFC, with LF and no BOM. */
  private cleaned(): string {
    if (this.clean !== undefined) return this.clean;
    const text = this.text.slice(textStart(this.text));
    return (this.clean = toNfc(text.includes('\r') ? text.replace(/\r(?=\n|$)/g, '') : text));
  }
}
