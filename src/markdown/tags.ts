import { foldCase } from '../base/paths';
import { listedUnder } from './frontmatter';
import { matchEnd } from './link-syntax';
import type { Note } from './note';

/** Anything but white space and punctuation; `_`, `-`, `/` and the joiners within emoji are allowed. */
export const TAG_NAME = /[^\s!-,.:-@[-^`{-~\u2000-\u200B\u200E-\u206F\u2E00-\u2E7F]+/y;
/** A tag follows white space, or markup that does. */
const BEFORE_TAG = /(?<=(?:^|[\s|>]|%%)[*_~=]{0,6})/y;

/** Gives the name of the tag that each `#` of a text starts, if any. Ask in order: in `#a#b` the first makes the second. */
export function tagReader(text: string): (at: number) => string | undefined {
  let lastEnd = -1;
  return (at) => {
    const end = matchEnd(TAG_NAME, text, at + 1);
    if (end < 0 || (at !== lastEnd && matchEnd(BEFORE_TAG, text, at) < 0)) return undefined;
    const name = text.slice(at + 1, end).replace(text[at - 1] === '_' && at !== lastEnd ? /_{1,3}$/ : /$/, '');
    if (!isTagName(name)) return undefined;
    lastEnd = end;
    return name;
  };
}

/** The tags in the `tags` property: a list, or text with commas or spaces between them. */
export function propertyTags(properties: Note['properties']): string[] {
  return listedUnder(properties, /^tags$/i)
    .flatMap((item) => item.split(/[\s,#]+/))
    .filter(isTagName);
}

export function isTagName(name: string): boolean {
  return matchEnd(TAG_NAME, name, 0) === name.length && /\D/.test(name);
}

export function isTagWithin(tag: string, parent: string): boolean {
  return isFoldedWithin(foldTag(tag), foldTag(parent));
}

export function foldTag(tag: string): string {
  return foldCase(tag.trim().replace(/^#|\/$/g, ''));
}

function isFoldedWithin(tag: string, parent: string): boolean {
  return tag.startsWith(parent) && (tag.length === parent.length || tag[parent.length] === '/');
}
