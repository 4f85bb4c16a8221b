/** Tags that only arrange or decorate. Any other text in angle brackets may be the note's own, as in `List<Item>`. */
const TAG = /<\/?(?:a|b|i|u|p|br|em|div|img|sub|sup|font|mark|span|small|button|center|strong|h\d)(?:[\s/][^<>]*)?>/;
const ADDRESS = /\([^()]*(?:\([^()]*\)[^()]*)*\)/;
/** Code, which stays as it is; a link, whose label stays; then images, tags and comments. */
const MARKUP = new RegExp(
  `(\`[^\`]*\`)|(?<!!)\\[([^[\\]]*)\\]${ADDRESS.source}|!\\[[^[\\]]*\\]${ADDRESS.source}|${TAG.source}|%%.*?(?:%%|$)|<!--.*?(?:-->|$)`,
  'gi',
);
const URL = /\b[a-z]{1,12}:\/\/\S+/gi;
/** What a line may hold besides sentences of its own. */
const BORROWED = new RegExp(
  `\`[^\`]*\`|\\[\\[[^[\\]]*\\]\\]|\\[[^[\\]]*\\]${ADDRESS.source}|<[^<>]*>|%%.*?(?:%%|$)|\\[![\\w-]+\\]|#\\S+|^\\s*(?:\`\`\`|~~~).*|${URL.source}`,
  'gi',
);
/** Twenty letters are a sentence, whatever else the line holds. */
const SENTENCE = /^(?:\P{L}*\p{L}){20}/u;
const STARTS_BLOCK = /^\s*(?:$|[-*+>|]|#{1,6}\s|\d+[.)]\s|```|~~~|%%|<|!\[|===|\f)/;

/** A line as a reader sees it: without images, comments, HTML tags and the addresses of links. */
export function withoutMarkup(line: string): string {
  if (!/[[<%]/.test(line)) return line;
  // A badge is an image inside a link, and a label may hold tags.
  const shown = line.replace(MARKUP, '$1$2');
  return shown !== line && /\]\(|</.test(shown) ? shown.replace(MARKUP, '$1$2') : shown;
}

export function withoutUrls(line: string): string {
  return line.includes('://') ? line.replace(URL, '') : line;
}

/** Whether a line has words of its own, and is not merely a label for its links, tags, code or addresses. */
export function isProse(line: string): boolean {
  const own = line.replace(BORROWED, '');
  if (!/\p{L}/u.test(own)) return false;
  if (own === line || SENTENCE.test(own)) return true;
  const shown = withoutMarkup(line);
  return /[.!?。！？]$/.test(shown.trimEnd()) || lettersIn(own) >= lettersIn(shown);
}

/** Whether this line goes on with the paragraph above it. */
export function continuesParagraph(line: string): boolean {
  return !STARTS_BLOCK.test(line);
}

function lettersIn(text: string): number {
  return text.replace(/\P{L}+/gu, '').length;
}

/** At most `width` characters around `offset`, cut between words where there are any, and never inside a character. */
export function excerpt(line: string, offset: number, width: number): string {
  const lead = Math.floor(width * 0.3);
  const slack = lead >> 1;
  let start = Math.max(0, Math.min(offset - lead, line.length - width));
  let end = Math.min(line.length, start + width);
  const cutBefore = start > 0;
  const cutAfter = end < line.trimEnd().length;
  if (cutBefore) start += line.slice(start, start + slack).indexOf(' ') + 1;
  if (cutAfter) {
    const space = line.slice(end - slack, end).lastIndexOf(' ');
    if (space >= 0) end += space - slack;
  }
  const kept = line.slice(start, end).replace(/^[\udc00-\udfff]|[\ud800-\udbff]$/g, '');
  return `${cutBefore ? '…' : ''}${kept.trim().toWellFormed()}${cutAfter ? '…' : ''}`;
}
