import type { Steps } from '../base/pace';
import { outsideShapes } from './drawing';
import type { Span } from './note';

const CRLF = /\r\n/g;
/** Also each run that normalising may change: a letter with its marks or Hangul jamo, or one other character. */
const CRLF_OR_CLUSTER = /\r\n|[^\r\n]?[\p{M}\u1160-\u11FF]{1,30}|[\u0340-\u{10FFFF}]/gu;

/** Where a text can be cut, as neither a line break nor normalising reaches across. */
const SAFE_CUT = /[ -~\u4E00-\u9FFF]|(?<=\n)/g;
const PIECE = 65_536;

/** Every place where `wanted` occurs, overlaps included. LF matches CRLF and NFC matches NFD, either way round. */
export function* findText(text: string, wanted: string, piece = PIECE): Steps<Span[]> {
  const pattern = flatten(wanted, 0, []);
  const endsIn = matcher(pattern);
  const respellings: Respelling[] = [];
  const [startInText, endInText] = [offsetMapper(respellings), offsetMapper(respellings)];
  const spans: Span[] = [];
  for (let [from, flattened] = [0, 0]; from < text.length;) {
    if (from > 0) yield;
    SAFE_CUT.lastIndex = from + piece;
    const to = SAFE_CUT.exec(text)?.index ?? text.length;
    const plain = flatten(text.slice(from, to), from, respellings);
    for (const at of endsIn(plain)) {
      const [start, end] = [startInText(flattened + at - pattern.length), endInText(flattened + at)];
      if (start !== undefined && end !== undefined) spans.push({ start, end });
    }
    [from, flattened] = [to, flattened + plain.length];
  }
  return outsideShapes(text, spans);
}

/** A quick test that is false for most texts in which `findText` would find nothing. */
export function mayHold(wanted: string): (text: string) => boolean {
  const unvaried = wanted.normalize('NFD').split(/[\r\n\u1100-\u11FF]|\P{M}?\p{M}+/u);
  const longest = unvaried.reduce((best, part) => (part.length > best.length ? part : best));
  return (text) => text.includes(longest);
}

/** A span of the flattened text that is spelled otherwise in the note; `shift` holds for the offsets after it. */
interface Respelling extends Span {
  shift: number;
}

/** Flattens a piece that begins at offset `from` of the note, and adds to the `respellings` of the pieces before it. */
function flatten(text: string, from: number, respellings: Respelling[]): string {
  let shift = respellings.at(-1)?.shift ?? 0;
  const composed = !/\p{M}{30}/u.test(text) && text.normalize('NFC') === text;
  return text.replace(composed ? CRLF : CRLF_OR_CLUSTER, (written, at: number) => {
    const flat = written === '\r\n' ? '\n' : written.normalize('NFC');
    if (flat === written) return flat;
    const start = from + at - shift;
    shift += written.length - flat.length;
    respellings.push({ start, end: start + flat.length, shift });
    return flat;
  });
}

/** Maps rising offsets back to the note. One inside a changed span has no place there. */
function offsetMapper(respellings: Respelling[]): (offset: number) => number | undefined {
  let next = 0;
  return (offset) => {
    while ((respellings[next]?.end ?? Infinity) <= offset) next++;
    return (respellings[next]?.start ?? Infinity) < offset ? undefined : offset + (respellings[next - 1]?.shift ?? 0);
  };
}

/**
 * Gives the offsets at which the pattern ends in each further piece of a text. Knuth-Morris-Pratt, as `indexOf` takes
 * quadratic time on long, repetitive patterns.
 */
function matcher(pattern: string): (piece: string) => number[] {
  const borders = new Int32Array(pattern.length);
  const advance = (matched: number, code: number) => {
    while (matched > 0 && pattern.charCodeAt(matched) !== code) matched = borders[matched - 1] ?? 0;
    return pattern.charCodeAt(matched) === code ? matched + 1 : 0;
  };
  for (let i = 1; i < pattern.length; i++) borders[i] = advance(borders[i - 1] ?? 0, pattern.charCodeAt(i));
  let matched = 0;
  return (piece) => {
    const ends: number[] = [];
    for (let i = 0; i < piece.length; i++) {
      if (matched === 0 && (i = piece.indexOf(pattern.charAt(0), i)) < 0) break;
      matched = advance(matched, piece.charCodeAt(i));
      if (matched === pattern.length) ends.push(i + 1);
    }
    return ends;
  };
}
