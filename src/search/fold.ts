import { withRoom } from '../base/lists';
import type { Steps } from '../base/pace';
import { foldCase } from '../base/paths';

/** Marks that a reader leaves out when typing, and characters that do not show. Marks that spell a vowel stay. */
const IGNORED = /[\r\u00ad\u0640\u2060\ufeff]|\p{Join_Control}|(?![\u0700-\u1aaf\u2000-\ufdff])\p{M}/gu;
const DECOMPOSED = /[\p{L}\p{M}\p{Nd}\uff00-\uffef]/u;
const SYLLABLE = /[\p{sc=Hangul}\p{sc=Hiragana}\p{sc=Katakana}]/u;
const PLAIN_SPELLINGS = new Map(
  'øo ØO łl ŁL đd ĐD æae ÆAE œoe ŒOE ‘\' ’\' “" ”"'.split(' ').map((pair) => [pair.charAt(0), pair.slice(1)]),
);
const LONGEST_SPELLING = 3;
const SPACE = 32;

/** Texts are read this much at a time. Up to this length they are folded into one shared buffer, which the next fold overwrites. */
export const SHORT_TEXT = 32_768;
const shared = new Uint16Array(SHORT_TEXT * LONGEST_SPELLING);
const sharedBytes = Buffer.from(shared.buffer);

export interface Folded {
  codes: Uint16Array;
  length: number;
  /** How much of the text was read. */
  read: number;
}

/**
 * Reduces text to the form in which it is compared: no accents, one width, NFC and NFD alike, runs of spaces as one,
 * CRLF as LF. It works a UTF-16 unit at a time from a table, and the index and the matcher share it, so they agree.
 */
class Folding {
  /** 0 where a unit is unseen so far, or does not simply become one other unit. */
  private readonly units = new Uint16Array(0x10000);
  private readonly spellings = new Map<number, string>();

  constructor(readonly keepCase: boolean) {}

  text(text: string): string {
    // The engine's own routines do the same to ASCII, several times as fast.
    if (!/[^ -~\n]/.test(text)) return (this.keepCase ? text : text.toLowerCase()).replace(/ {2,}/g, ' ');
    const { codes, length } = this.codes(text);
    return (codes === shared ? sharedBytes : Buffer.from(codes.buffer)).toString('utf16le', 0, length * 2);
  }

  /** The offset in `text` of what is at `offset` once it is folded. */
  sourceOffset(text: string, offset: number): number {
    return Math.max(0, this.codes(text, offset + 1).read - 1);
  }

  codes(text: string, enough = text.length * LONGEST_SPELLING): Folded {
    const folded = roomFor(text);
    while (folded.read < text.length && folded.length < enough) this.foldMore(text, folded, enough);
    return folded;
  }

  /** It pauses only in a text that is too long for the shared buffer. */
  *codesInSteps(text: string): Steps<Folded> {
    const folded = roomFor(text);
    while (folded.read < text.length) {
      if (folded.read > 0) yield;
      this.foldMore(text, folded, text.length * LONGEST_SPELLING);
    }
    return folded;
  }

  private foldMore(text: string, folded: Folded, enough: number): void {
    const piece = text.slice(folded.read, folded.read + SHORT_TEXT);
    // Reading an array is several times quicker than charCodeAt. The text goes last, where writing never overtakes it.
    const end = shared.length;
    const start = end - piece.length;
    sharedBytes.write(piece, start * 2, 'utf16le');
    const { units } = this;
    let { length } = folded;
    const codes = (folded.codes = withRoom(folded.codes, length + piece.length * LONGEST_SPELLING));
    let at = start;
    for (let previous = length > 0 ? (codes[length - 1] as number) : 0; at < end && length < enough; at++) {
      const code = shared[at] as number;
      const unit = units[code] as number;
      if (unit === 0) {
        length = this.spell(code, codes, length);
        previous = length > 0 ? (codes[length - 1] as number) : 0;
      } else if (((previous ^ SPACE) | (unit ^ SPACE)) !== 0) codes[length++] = previous = unit;
    }
    folded.length = length;
    folded.read += at - start;
  }

  private spell(code: number, codes: Uint16Array, length: number): number {
    const spelling = this.spellings.get(code) ?? this.learn(code);
    for (let at = 0; at < spelling.length; at++) {
      const unit = spelling.charCodeAt(at);
      const previous = length > 0 ? (codes[length - 1] ?? 0) : 0;
      const syllable = joinsSyllable(unit) ? compose(previous, unit) : 0;
      if (syllable) codes[length - 1] = syllable;
      else if (unit !== SPACE || previous !== SPACE) codes[length++] = unit;
    }
    return length;
  }

  private learn(code: number): string {
    const spelling = spellingOf(String.fromCharCode(code), this.keepCase);
    const unit = spelling.charCodeAt(0);
    if (spelling.length === 1 && unit !== 0 && !joinsSyllable(unit)) this.units[code] = unit;
    else this.spellings.set(code, spelling);
    return spelling;
  }
}

/** Few texts grow when folded, so a long one starts with room for only its last piece to do so. */
function roomFor({ length }: string): Folded {
  return { codes: length <= SHORT_TEXT ? shared : new Uint16Array(length + shared.length), length: 0, read: 0 };
}

function spellingOf(character: string, keepCase: boolean): string {
  if (/[^\S\n\r\ufeff]/.test(character)) return ' ';
  let spelling = character;
  if (DECOMPOSED.test(character)) {
    spelling = character.normalize('NFKD').replace(IGNORED, '');
    if (!keepCase) spelling = foldCase(spelling);
    spelling = spelling.normalize(SYLLABLE.test(character) ? 'NFC' : 'NFD');
  }
  spelling = Array.from(spelling.replace(IGNORED, ''), (part) => PLAIN_SPELLINGS.get(part) ?? part).join('');
  return spelling.length > LONGEST_SPELLING ? character : spelling;
}

/** Hangul vowels and finals, and the kana voicing marks: what NFD splits from a syllable. */
function joinsSyllable(unit: number): boolean {
  return (unit >= 0x1161 && unit <= 0x11c2) || unit === 0x3099 || unit === 0x309a;
}

const syllables = new Map<number, number>();

/** The one character that two make in NFC, or 0. */
function compose(first: number, second: number): number {
  const key = first * 0x4000 + second;
  const known = syllables.get(key);
  if (known !== undefined) return known;
  const composed = String.fromCharCode(first, second).normalize('NFC');
  const syllable = composed.length > 1 ? 0 : composed.charCodeAt(0);
  if (syllables.size > 20_000) syllables.clear();
  syllables.set(key, syllable);
  return syllable;
}

export type { Folding };
export const ANY_CASE = new Folding(false);
export const SAME_CASE = new Folding(true);
