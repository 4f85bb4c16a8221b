import { extensionOf, nameOf } from '../base/paths';
import { toNfc } from '../base/unicode';
import type { Entry } from '../index/entry';
import { LinkValue } from './values';

const URL_START = /^[a-z][a-z\d+.-]{0,30}:\/\//i;

export function isWikilink(text: string): boolean {
  return text.startsWith('[[') && text.length > 4 && text.indexOf(']]') === text.length - 2;
}

/** Reads `Target#Subpath|Display`, with or without its brackets, or a URL. */
export function parseLink(text: string, from: string): LinkValue {
  if (URL_START.test(text)) return new LinkValue(text, from);
  const [place, display] = splitOnce(isWikilink(text) ? text.slice(2, -2) : text, '|');
  const [target, subpath] = splitOnce(place, '#');
  return new LinkValue(toNfc(target.trim()), from, subpath, display);
}

export function linkTo(entry: Entry, display?: string): LinkValue {
  const target = extensionOf(entry.path) === 'md' ? entry.path.slice(0, -'.md'.length) : entry.path;
  return new LinkValue(target, '', undefined, display, entry);
}

export function withDisplay({ target, from, subpath, entry }: LinkValue, display: string): LinkValue {
  return new LinkValue(target, from, subpath, display, entry);
}

export function linkText({ target, subpath, display }: LinkValue): string {
  if (URL_START.test(target)) return display === undefined ? target : `[${display}](${target})`;
  return `[[${target}${subpath === undefined ? '' : `#${subpath}`}${display === undefined ? '' : `|${display}`}]]`;
}

/** The name as Obsidian shows it: a note's has no `.md`. */
export function shownName(path: string): string {
  const name = nameOf(path);
  return name.endsWith('.md') || extensionOf(name) === 'md' ? name.slice(0, -'.md'.length) : name;
}

export function splitOnce(text: string, separator: string): [string, string?] {
  const at = text.indexOf(separator);
  return at < 0 ? [text] : [text.slice(0, at), text.slice(at + separator.length)];
}
