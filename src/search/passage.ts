import type { Steps } from '../base/pace';
import { toNfc } from '../base/unicode';
import { lineEnd, lineStart, nextLineStart, textStart } from '../markdown/lines';
import type { Folding } from './fold';
import type { Needle } from './needle';
import type { Pattern } from './query';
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

  /** Where the first match in this line begins, or about there; -1 if there is none. */
  *locate(pattern: Pattern): Steps<number> {
    if (pattern.kind === 'regex') return yield* pattern.regex.search(this.cleaned());
    const { folding } = pattern.needle;
    const found = yield* pattern.needle.search(this.folded(folding));
    return found <= 0 ? found : folding.sourceOffset(this.text, found);
  }

  /** Where in `text` the lines begin on which a match does, up to `most` of them. */
  *linesWith(pattern: Pattern, most: number): Steps<number[]> {
    // Folding and cleaning keep every line break, so the text and its prepared form are walked line by line together.
    const prepared = pattern.kind === 'regex' ? this.cleaned() : this.folded(pattern.needle.folding);
    const starts: number[] = [];
    let start = 0;
    for (let from = 0; starts.length < most && from < prepared.length;) {
      const found = yield* pattern.kind === 'regex'
        ? pattern.regex.search(prepared.slice(from))
        : pattern.needle.search(prepared, from);
      if (found < 0) break;
      const at = Math.min(pattern.kind === 'regex' ? from + found : found, prepared.length - 1);
      for (from = nextLineStart(prepared, from); from <= at; from = nextLineStart(prepared, from))
        start = nextLineStart(this.text, start);
      if (starts.push(start) % 64 === 0) yield;
      start = nextLineStart(this.text, start);
    }
    return starts;
  }

  /** A regular expression sees every note as if saved in NFC, with LF and no BOM. */
  private cleaned(): string {
    if (this.clean !== undefined) return this.clean;
    const text = this.text.slice(textStart(this.text));
    return (this.clean = toNfc(text.includes('\r') ? text.replace(/\r(?=\n|$)/g, '') : text));
  }
}
