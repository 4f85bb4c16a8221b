/** Counting bytes is many times quicker than a regular expression. */
export function isAscii(text: string): boolean {
  return Buffer.byteLength(text) === text.length;
}

/** NFC in linear time. Normalising sorts each run of marks, so a joiner breaks up runs that no language has. */
export function toNfc(text: string): string {
  if (isAscii(text)) return text;
  const safe = /[\u0300-\uffff]{100}/.test(text) ? text.replace(/\p{M}{30}(?=\p{M})/gu, '$&\u034f') : text;
  return safe.normalize('NFC');
}

/** At most `length` characters of a text, and an ellipsis if there were more. */
export function cutShort(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length).toWellFormed()}…` : text;
}
