import { foldCase } from '../base/paths';
import { isContainer, walkBlocks } from './blocks';
import { bodyStartOf, listedUnder } from './frontmatter';
import { scanInline } from './inline';
import { matchEnd } from './link-syntax';
import type { Note } from './note';

/** Anything but white space and punctuation; `_`, `-`, `/` and the joiners within emoji are allowed. */
const NAME = /[^\s!-,.:-@[-^`{-~\u2000-\u200B\u200E-\u206F\u2E00-\u2E7F]+/y;
/** A tag follows white space, or markup that does. */
const BEFORE_TAG = /(?<=(?:^|[\s|>]|%%)[*_~=]{0,6})/y;

/** Gives the name of the tag that each `#` of a text starts, if any. Ask in order: in `#a#b` the first makes the second. */
export function tagReader(text: string): (at: number) => string | undefined {
  let lastEnd = -1;
  return (at) => {
    const end = matchEnd(NAME, text, at + 1);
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
  return matchEnd(NAME, name, 0) === name.length && /\D/.test(name);
}

export function isTagWithin(tag: string, parent: string): boolean {
  return isFoldedWithin(foldTag(tag), foldTag(parent));
}

function foldTag(tag: string): string {
  return foldCase(tag.trim().replace(/^#|\/$/g, ''));
}

function isFoldedWithin(tag: string, parent: string): boolean {
  return tag.startsWith(parent) && (tag.length === parent.length || tag[parent.length] === '/');
}

/**
 * Which of `tags` hides the note, if any. Doubt hides: besides the note's tags, this counts what an owner may have
 * meant as one, such as `tag:`, `tags: #private` (a YAML comment), `(#private)`, or a mention in broken properties.
 * The marks of a merge conflict can displace properties and unbalance fences, so there a tag counts wherever it stands.
 */
export function carriesTag(text: string, note: Note, tags: readonly string[]): string | undefined {
  if (tags.length === 0) return undefined;
  const inConflict = text.includes('<<<<<<< ');
  const head = headOf(text, note);
  const entries = (inConflict ? text : head).match(TAGS_ENTRY) ?? [];
  const listed = [...listedUnder(note.properties, /^\s*tags?\s*$/i), ...entries];
  const names = [...note.tags, ...listed.flatMap((item) => item.split(/[\s,;:#"'[\]{}]+/))].map(foldCase);
  const broken = note.propertiesError === undefined ? '' : foldCase(head);
  const written = hashNames(text);
  let outsideCode: string[] | undefined;

  return tags.find((tag) => {
    const wanted = foldTag(tag);
    if (wanted === '') return false;
    const begins = (name: string) =>
      name.startsWith(wanted) && !/^[\p{L}\p{N}\p{M}-]|^_+[^_]/u.test(name.slice(wanted.length));
    if (names.some(begins) || mentions(broken, wanted)) return true;
    return written.some(begins) && (inConflict || (outsideCode ??= hashNamesOutsideCode(text)).some(begins));
  });
}

/** A `tags` line with the list items, indented lines and comments under it. */
const TAGS_ENTRY = /(?<=^["']?tags?["']?[ \t]*:)[^]*?(?=^[^\s#-]|$(?![^]))/gim;
/** A `#` that is not within a word or a web address, and what follows it. */
const HASH_NAME = new RegExp(`#(?<![\\w/&]#)${NAME.source}|#(?<=_#)${NAME.source}`, 'g');

/** The properties as written, or what looks like properties but is not closed or not at the very top. */
function headOf(text: string, note: Note): string {
  if (note.bodyStart > 1) return text.slice(0, note.bodyStart);
  if (note.propertiesError !== undefined) return text;
  return /^\s*---[^]*?(?:^---|$(?![^]))/my.exec(text)?.[0] ?? '';
}

function mentions(text: string, word: string): boolean {
  const inWord = /[a-z\d]/;
  for (let at = text.indexOf(word); at >= 0; at = text.indexOf(word, at + 1)) {
    if (!inWord.test(text.charAt(at - 1)) && !inWord.test(text.charAt(at + word.length))) return true;
  }
  return false;
}

function hashNames(text: string): string[] {
  return (text.match(HASH_NAME) ?? []).map((match) => foldCase(match.slice(1)));
}

function hashNamesOutsideCode(text: string): string[] {
  const pattern = new RegExp(HASH_NAME, 'y');
  const names: string[] = [];
  walkBlocks(text, bodyStartOf(text), (block) => {
    if (block.type === 'fence' || isContainer(block)) return;
    const part = text.slice(block.start, block.end);
    const hash = (at: number) => {
      const end = matchEnd(pattern, part, at);
      if (end >= 0) names.push(foldCase(part.slice(at + 1, end)));
    };
    scanInline(part, { hash, thorough: true });
  });
  return names;
}
