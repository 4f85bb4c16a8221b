import { extensionOf } from '../base/paths';
import { toNfc } from '../base/unicode';
import type { Entry } from '../index/entry';
import { LinkValue } from './values';

const URL_START = /^[a-z][a-z\d+.-]{0,30}:\/\//i;

export function isUrl(text: string): boolean {
  return URL_START.test(text);
}

export function isWikilink(text: string): boolean {
  return text.startsWith('[[') && text.length > 4 && text.indexOf(']]') === text.length - 2;
}

/** Reads `Target#Subpath|Display`, with or without its brackets, or a URL. */
export function parseLink(text: string, from: string): LinkValue {
  if (isUrl(text)) return new LinkValue(text, from);
  const [place, display] = splitOnce(isWikilink(text) ? text.slice(2, -2) : text, '|');
  const [target, subpath] = splitOnce(place, '#');
  return new LinkValue(toNfc(target.trim()), from, subpath, display);
}

export function linkTo(entry: Entry, label?: LinkValue['label']): LinkValue {
  const target = extensionOf(entry.path) === 'md' ? entry.path.slice(0, -'.md'.length) : entry.path;
  return new LinkValue(target, '', undefined, label, entry);
}

export function withDisplay({ target, from, subpath, entry }: LinkValue, display: string): LinkValue {
  return new LinkValue(target, from, subpath, display, entry);
}

/** As Obsidian's `toString()`: with the whole path of a file, and the text that a link in a note shows. */
export function linkText({ target, subpath, display, entry }: LinkValue): string {
  return spellLink(entry?.path ?? target, subpath, display);
}

/** For a reply: without `.md`, and without a text that the query did not ask for. */
export function shortLinkText({ target, subpath, label }: LinkValue): string {
  return spellLink(target, subpath, typeof label === 'string' ? label : undefined);
}

export function spellLink(target: string, subpath?: string, display?: string): string {
  if (isUrl(target)) return display === undefined ? target : `[${display}](${target})`;
  return `[[${target}${subpath === undefined ? '' : `#${subpath}`}${display === undefined ? '' : `|${display}`}]]`;
}

export function splitOnce(text: string, separator: string): [string, string?] {
  const at = text.indexOf(separator);
  return at < 0 ? [text] : [text.slice(0, at), text.slice(at + separator.length)];
}
