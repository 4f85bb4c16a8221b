import type { Steps } from './pace';

/** Characters that are normalised between two pauses. */
const PIECE = 65_536;
/** Tried only where a run begins, or each character of Chinese text would be looked at dozens of times. */
const LONG_RUN = /(?<![\u0300-\uffff])[\u0300-\uffff]{100}/;

/** Counting bytes is many times quicker than a regular expression. */
export function isAscii(text: string): boolean {
  return Buffer.byteLength(text) === text.length;
}

/** NFC in linear time. Normalising sorts each run of marks, so a joiner breaks up runs that no language has. */
export function toNfc(text: string): string {
  return isAscii(text) ? text : normalised(text, LONG_RUN.test(text));
}

/** `toNfc`, with pauses between the lines of a long text. Nothing combines across a line break. */
export function* toNfcInSteps(text: string): Steps<string> {
  if (text.length <= PIECE) return toNfc(text);
  const pieces: string[] = [];
  let hasLongRun = false;
  for (let [start, end] = [0, 0]; start < text.length; start = end) {
    end = text.indexOf('\n', start + PIECE) + 1 || text.length;
    const piece = text.slice(start, end);
    hasLongRun ||= LONG_RUN.test(piece);
    yield void pieces.push(piece);
  }
  const results: string[] = [];
  for (const piece of pieces) yield void results.push(normalised(piece, hasLongRun));
  return results.every((result, at) => result === pieces[at]) ? text : results.join('');
}

function normalised(text: string, hasLongRun: boolean): string {
  return (hasLongRun ? text.replace(/\p{M}{30}(?=\p{M})/gu, '$&\u034f') : text).normalize('NFC');
}

/** V8 keeps a part of a string as a pointer into the whole, which keeps that alive and is slower to compare. */
export function ownCopy(text: string): string {
  return JSON.parse(JSON.stringify(text)) as string;
}

/** At most `length` characters of a text, and an ellipsis if there were more. */
export function cutShort(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length).toWellFormed()}…` : text;
}
