import { runAtOnce, type Steps } from '../base/pace';
import { isAscii, toNfcInSteps } from '../base/unicode';
import type { Entry } from '../index/entry';
import { lineEnd, lineStart, nextLineStart, textStart } from '../markdown/lines';
import type { Folding } from './fold';
import type { Needle } from './needle';
import type { Pattern } from './query';
import type { Regex } from './regex';

/** The files whose text a regular expression sees just as it is saved. Finding that out takes longer than matching. */
const cleanFiles = new WeakSet<Entry>();

/** A longer text is folded in stretches of whole lines, of about this many characters. */
const STRETCH = 65_536;

/** A piece of text that patterns are matched against, prepared at most once for each kind of pattern. */
export class Passage {
  private folding?: Folding;
  private foldedText = '';
  private clean?: string;
  private isPlain?: boolean;
  private lowered?: string;
  private parts?: Passage[];

  constructor(
    readonly text: string,
    /** Where it lies in its file's text. */
    readonly start = 0,
    /** The file, if this is all of its text. */
    private readonly file?: Entry,
  ) {}

  folded(folding: Folding): string {
    if (folding !== this.folding) this.foldedText = folding.text(this.text);
    this.folding = folding;
    return this.foldedText;
  }

  stretches(): readonly Passage[] {
    const { text } = this;
    if (text.length <= STRETCH) return [this];
    if (this.parts) return this.parts;
    this.parts = [];
    for (let from = 0, until; from < text.length; from = until) {
      until = nextLineStart(text, from + STRETCH);
      this.parts.push(new Passage(text.slice(from, until), this.start + from));
    }
    return this.parts;
  }

  *contains(needle: Needle): Steps<boolean> {
    for (const stretch of needle.text.includes('\n') ? [this] : this.stretches()) {
      if (yield* stretch.holds(needle)) return true;
      if (stretch !== this) yield;
    }
    return false;
  }

  private *holds(needle: Needle): Steps<boolean> {
    // Most matches are spelled as they were typed, and then only their own line needs folding.
    const typed = this.folding === needle.folding ? -1 : this.text.indexOf(needle.source);
    const line = typed < 0 ? '' : this.text.slice(lineStart(this.text, typed), lineEnd(this.text, typed));
    if (line && (yield* needle.search(new Passage(line).preparedFor(needle))) >= 0) return true;
    return (yield* needle.search(this.preparedFor(needle))) >= 0;
  }

  /** A quick first look, which rules out most texts that do not match. */
  mayMatch(pattern: Pattern): boolean {
    if (this.text.length > STRETCH) return true;
    if (pattern.kind === 'regex') return pattern.regex.mayBeIn(this.cleaned());
    return this.preparedFor(pattern.needle).includes(pattern.needle.text);
  }

  *matches(regex: Regex): Steps<boolean> {
    return yield* regex.isIn(yield* this.cleanedInSteps());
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
    const prepared = pattern.kind === 'regex' ? this.cleaned() : this.preparedFor(pattern.needle);
    const startOfLine = this.lineFinder(prepared);
    const starts: number[] = [];
    for (let from = 0; starts.length < most && from < prepared.length;) {
      const found = yield* pattern.kind === 'regex'
        ? pattern.regex.search(prepared.slice(from))
        : pattern.needle.search(prepared, from);
      if (found < 0) break;
      const at = Math.min(pattern.kind === 'regex' ? from + found : found, prepared.length - 1);
      from = nextLineStart(prepared, at);
      if (starts.push(startOfLine(at)) % 64 === 0) yield;
    }
    return starts;
  }

  /** Where in `text` the lines begin that have the letters of every needle, if only within other words. */
  *linesNear(first: Needle, others: readonly Needle[]): Generator<number> {
    const prepared = this.preparedFor(first);
    const startOfLine = this.lineFinder(prepared);
    const alike = others.filter((other) => other.folding === first.folding && other.isOneWord);
    for (let at = prepared.indexOf(first.text), end; at >= 0; at = prepared.indexOf(first.text, end)) {
      const line = prepared.slice(lineStart(prepared, at), (end = nextLineStart(prepared, at)));
      if (alike.every(({ text }) => line.includes(text))) yield startOfLine(at);
    }
  }

  /** For one word, plain ASCII needs no folding but of its case: its white space is no part of a match. */
  private preparedFor({ folding, isOneWord }: Needle): string {
    const { text } = this;
    this.isPlain ??= isAscii(text) && !(text.includes('\r') && /\r[^\n]/.test(text));
    if (!isOneWord || !this.isPlain) return this.folded(folding);
    return folding.keepCase ? text : (this.lowered ??= text.toLowerCase());
  }

  /** Tells where in `text` the line begins that holds an offset of its prepared form. Ask in ascending order. */
  private lineFinder(prepared: string): (offset: number) => number {
    const { text } = this;
    if (this.isPlain && prepared.length === text.length) return (offset) => lineStart(text, offset);
    // Folding and cleaning keep every line break, so the text and its prepared form are walked line by line together.
    let [start, next] = [0, nextLineStart(prepared, 0)];
    return (offset) => {
      for (; next <= offset; next = nextLineStart(prepared, next)) start = nextLineStart(text, start);
      return start;
    };
  }

  private cleaned(): string {
    return this.knownClean() ?? runAtOnce(this.cleanedInSteps());
  }

  /** A regular expression sees every note as if saved in NFC, with LF and no BOM. */
  private *cleanedInSteps(): Steps<string> {
    const known = this.knownClean();
    if (known !== undefined) return known;
    const text = this.text.slice(textStart(this.text));
    this.clean = yield* toNfcInSteps(text.includes('\r') ? text.replace(/\r(?=\n|$)/g, '') : text);
    if (this.file && this.clean === this.text) cleanFiles.add(this.file);
    return this.clean;
  }

  private knownClean(): string | undefined {
    return this.file && cleanFiles.has(this.file) ? this.text : this.clean;
  }
}
