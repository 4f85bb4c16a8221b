import { outsideShapes } from './drawing';
import type { Span } from './note';

const CRLF = /\r\n/g;
/** Also each run that normalising may change: a letter with its marks or Hangul jamo, or one other character. */
const CRLF_OR_CLUSTER = /\r\n|[^\r\n]?[\p{M}\u1160-\u11FF]{1,30}|[\u0340-\u{10FFFF}]/gu;

/** Every place where `wanted` occurs, overlaps included. LF matches CRLF and NFC matches NFD, either way round. */
export function findText(text: string, wanted: string): Span[] {
  return outsideShapes(text, findAnywhere(text, wanted));
}

function findAnywhere(text: string, wanted: string): Span[] {
  const { plain, respellings } = flatten(text);
  const pattern = flatten(wanted).plain;
  const startInText = offsetMapper(respellings);
  const endInText = offsetMapper(respellings);
  const spans: Span[] = [];
  for (const at of occurrences(plain, pattern)) {
    const start = startInText(at);
    const end = endInText(at + pattern.length);
    if (start !== undefined && end !== undefined) spans.push({ start, end });
  }
  return spans;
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

function flatten(text: string): { plain: string; respellings: Respelling[] } {
  const respellings: Respelling[] = [];
  let shift = 0;
  const composed = !/\p{M}{30}/u.test(text) && text.normalize('NFC') === text;
  const plain = text.replace(composed ? CRLF : CRLF_OR_CLUSTER, (written, at: number) => {
    const flat = written === '\r\n' ? '\n' : written.normalize('NFC');
    if (flat === written) return flat;
    const start = at - shift;
    shift += written.length - flat.length;
    respellings.push({ start, end: start + flat.length, shift });
    return flat;
  });
  return { plain, respellings };
}

/** Maps rising offsets back to the note. One inside a changed span has no place there. */
function offsetMapper(respellings: Respelling[]): (offset: number) => number | undefined {
  let next = 0;
  return (offset) => {
    while ((respellings[next]?.end ?? Infinity) <= offset) next++;
    return (respellings[next]?.start ?? Infinity) < offset ? undefined : offset + (respellings[next - 1]?.shift ?? 0);
  };
}

/** Knuth-Morris-Pratt, as `indexOf` takes quadratic time on long, repetitive patterns. */
function occurrences(text: string, pattern: string): number[] {
  const borders = new Int32Array(pattern.length);
  const advance = (matched: number, code: number) => {
    while (matched > 0 && pattern.charCodeAt(matched) !== code) matched = borders[matched - 1] ?? 0;
    return pattern.charCodeAt(matched) === code ? matched + 1 : 0;
  };
  for (let i = 1; i < pattern.length; i++) borders[i] = advance(borders[i - 1] ?? 0, pattern.charCodeAt(i));
  const found: number[] = [];
  for (let i = 0, matched = 0; i < text.length; i++) {
    matched = advance(matched, text.charCodeAt(i));
    if (matched === pattern.length) found.push(i + 1 - matched);
  }
  return found;
}
