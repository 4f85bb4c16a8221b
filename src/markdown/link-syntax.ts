import { toNfc } from '../base/unicode';
import { parser } from './blocks';
import { trimmedEnd } from './lines';
import type { Span } from './note';

/** A link as written. Offsets are in the text that was scanned. */
export interface WrittenLink extends Span {
  style: 'wiki' | 'markdown';
  target: string;
  subpath: string | undefined;
  embed: boolean;
  /** The spelling of `target`: all that a move changes. */
  fileStart: number;
  fileEnd: number;
  /** Where the subpath ends, or else the target. */
  addressEnd: number;
}

const WIKILINK_STOP = /\[\[|\]\]|\n/g;
const URL_START = /^(?:[a-z][a-z\d+.-]*:|\/\/)/i;
const PLAIN_URL = /\([a-z]+:[^\s()]*(?: "[^"\n]*")?\)/y;
const SPACE = /[ \t]*(?:\r?\n[ \t>]*)?/y;
const REST_OF_LINE = /[ \t]*(?:\r?\n|$)/y;

/** Where a sticky pattern's match at `at` ends, or -1. */
export function matchEnd(pattern: RegExp, text: string, at: number): number {
  pattern.lastIndex = at;
  return pattern.test(text) ? pattern.lastIndex : -1;
}

/** The wikilink whose `[[` is at `open`. */
export function readWikilink(text: string, open: number): WrittenLink | undefined {
  const end = matchEnd(WIKILINK_STOP, text, open + 1);
  if (text[end - 1] !== ']') return undefined;
  const inner = text.slice(open + 2, end - 2);
  const bar = inner.indexOf('|');
  // In a table the bar is written `\|`.
  const address = bar < 0 ? inner : inner.slice(0, inner[bar - 1] === '\\' ? bar - 1 : bar);
  if (address.trim() === '') return undefined;
  const hash = address.indexOf('#');
  const file = hash < 0 ? address : address.slice(0, hash);
  const target = file.trim();
  const fileStart = open + 2 + file.indexOf(target);
  const embed = isEmbed(text, open);
  return {
    style: 'wiki',
    target: toNfc(target),
    subpath: hash < 0 ? undefined : address.slice(hash + 1).trim(),
    embed,
    start: embed ? open - 1 : open,
    end,
    fileStart,
    fileEnd: fileStart + target.length,
    addressEnd: open + 2 + address.trimEnd().length,
  };
}

/** What follows a link's text. `link` is absent when it leads out of the vault. */
export interface LinkTail {
  end: number;
  link?: WrittenLink;
}

/** Reads `(destination "title")` at `at`, for the link text that opened at `open`. */
export function readInlineTail(text: string, open: number, at: number): LinkTail | undefined {
  const urlEnd = matchEnd(PLAIN_URL, text, at);
  if (urlEnd >= 0) return { end: urlEnd };
  const start = matchEnd(SPACE, text, at + 1);
  const destination = parser.helpers.parseLinkDestination(text, start, text.length);
  if (!destination.ok) return undefined;
  const close = matchEnd(SPACE, text, afterTitle(text, destination.pos));
  return text[close] === ')' ? tail(text, open, close + 1, { start, end: destination.pos }) : undefined;
}

/** Reads `: destination "title"` at `at`, for the label that opened at `open`. */
export function readDefinitionTail(text: string, open: number, at: number): LinkTail | undefined {
  const start = matchEnd(SPACE, text, at + 1);
  if (text[open + 1] === '^' || text[start] === '[') return undefined;
  const destination = parser.helpers.parseLinkDestination(text, start, text.length);
  if (!destination.ok) return undefined;
  const end = [afterTitle(text, destination.pos), destination.pos].find((at) => matchEnd(REST_OF_LINE, text, at) >= 0);
  return end === undefined ? undefined : tail(text, open, end, { start, end: destination.pos });
}

function afterTitle(text: string, at: number): number {
  const start = matchEnd(SPACE, text, at);
  if (start === at) return at;
  const title = parser.helpers.parseLinkTitle(text, start, text.length);
  return title.ok ? title.pos : at;
}

function tail(text: string, open: number, end: number, destination: Span): LinkTail {
  const bracket = text[destination.start] === '<' ? 1 : 0;
  const fileStart = destination.start + bracket;
  const address = text.slice(fileStart, destination.end - bracket);
  if (address.trim() === '' || URL_START.test(address)) return { end };
  const hash = address.search(/(?<!&)#|(?<=&)#(?!\w+;)/);
  const fileEnd = trimmedEnd(text, fileStart, fileStart + (hash < 0 ? address.length : hash));
  const target = toNfc(decode(text.slice(fileStart, fileEnd)));
  const subpath = hash < 0 ? undefined : decode(address.slice(hash + 1));
  const embed = isEmbed(text, open);
  const start = embed ? open - 1 : open;
  const addressEnd = fileStart + address.trimEnd().length;
  return { end, link: { style: 'markdown', target, subpath, embed, start, end, fileStart, fileEnd, addressEnd } };
}

/**
 * As in Obsidian, the escapes of a URL's own punctuation, such as `%26` for `&`, stay as they are. A `%` that starts no
 * valid escape, as in `20%.md`, stands for itself.
 */
function decode(written: string): string {
  return parser.utils.lib.mdurl.decode(parser.utils.unescapeAll(written)).trim();
}

function isEmbed(text: string, open: number): boolean {
  return text[open - 1] === '!' && text[open - 2] !== '\\';
}
