import { LONG_BYTES } from '../base/bytes';
import { mapInSteps, runAtOnce, type Steps } from '../base/pace';
import { foldCase } from '../base/paths';
import { blockBatches, isContainer } from './blocks';
import { bodyStartOf, listedUnder } from './frontmatter';
import { scanInlineInSteps } from './inline';
import { matchEnd } from './link-syntax';
import type { Note } from './note';
import { parseNoteInSteps } from './parse';
import { foldTag, TAG_NAME } from './tags';

/** A `tags` line with the list items, indented lines and comments under it. */
const TAGS_ENTRY = /(?<=^["']?tags?["']?[ \t]*:)[^]*?(?=^[^\s#-]|$(?![^]))/gim;
/** A `#` that is not within a word or a web address, and what follows it. */
const HASH_NAME = new RegExp(`#(?<![\\w/&]#)${TAG_NAME.source}|#(?<=_#)${TAG_NAME.source}`, 'g');

interface Parsed {
  text: string;
  note: Note;
}

/** All in a text that may be meant as a tag, in folded case. The optional parts are filled when they are needed. */
interface Signs {
  /** These count wherever they stand. */
  names: string[];
  /** Properties that cannot be read. */
  broken: string;
  /** These count only if they are also `outsideCode`. */
  written: string[];
  outsideCode?: string[];
  cards?: { text: string; signs: Signs }[];
}

/** Those of long notes. */
const kept = new WeakMap<Note, { text: string; signs: Signs }>();
/** Most vaults hide no tag, and should not pay for `prepareTags`. */
let isInUse = false;

/**
 * Which of `tags` hides the note, if any. Doubt hides: besides the note's tags, this counts what an owner may have
 * meant as one, such as `tag:`, `tags: #private` (a YAML comment), `(#private)`, or a mention in broken properties.
 * The marks of a merge conflict can displace properties and unbalance fences, so there a tag counts wherever it stands.
 */
export function carriesTag(text: string, note: Note, tags: readonly string[]): string | undefined {
  return tags.length === 0 ? undefined : tagAmong(runAtOnce(signsOf({ text, note })), text, tags);
}

/** `carriesTag`, and then the same for each card of a canvas as a note of its own. */
export function hidingTagOf(file: Parsed, tags: readonly string[]): string | undefined {
  isInUse = true;
  const signs = runAtOnce(signsOf(file));
  let tag = tagAmong(signs, file.text, tags);
  if (tag !== undefined || !file.note.cards) return tag;
  for (const card of (signs.cards ??= runAtOnce(cardsOf(file)))) tag ??= tagAmong(card.signs, card.text, tags);
  return tag;
}

/** Does the work of `hidingTagOf` for a long note with pauses. The read decision asks for it, and cannot pause. */
export function* prepareTags<File extends Parsed>(file: File, isWanted = isInUse): Steps<File> {
  if (!isWanted || !isLong(file)) return file;
  const signs = yield* signsOf(file);
  signs.outsideCode ??= yield* hashNamesOutsideCode(file.text);
  signs.cards ??= yield* cardsOf(file);
  return file;
}

function tagAmong(signs: Signs, text: string, tags: readonly string[]): string | undefined {
  return tags.find((tag) => {
    const wanted = foldTag(tag);
    if (wanted === '') return false;
    const begins = (name: string) =>
      name.startsWith(wanted) && !/^[\p{L}\p{N}\p{M}-]|^_+[^_]/u.test(name.slice(wanted.length));
    if (signs.names.some(begins) || mentions(signs.broken, wanted)) return true;
    return signs.written.some(begins) && (signs.outsideCode ??= runAtOnce(hashNamesOutsideCode(text))).some(begins);
  });
}

function isLong({ text }: Parsed): boolean {
  return text.length > LONG_BYTES;
}

function* signsOf(file: Parsed): Steps<Signs> {
  const { text, note } = file;
  const known = isLong(file) && kept.get(note);
  // Texts with no structure may share one note.
  if (known && known.text === text) return known.signs;
  const inConflict = text.includes('<<<<<<< ');
  const head = headOf(text, note);
  const entries = (inConflict ? text : head).match(TAGS_ENTRY) ?? [];
  const listed = [...listedUnder(note.properties, /^\s*tags?\s*$/i), ...entries];
  const names = [...note.tags, ...listed.flatMap((item) => item.split(/[\s,;:#"'[\]{}]+/))].map(foldCase);
  const broken = note.propertiesError === undefined ? '' : foldCase(head);
  yield;
  const found = new Set(text.match(HASH_NAME));
  const written = yield* mapInSteps([...found], (match) => foldCase(match.slice(1)));
  const signs = { names, broken, written, outsideCode: inConflict ? written : undefined };
  if (isLong(file)) kept.set(note, { text, signs });
  return signs;
}

function* cardsOf({ text, note }: Parsed): Steps<NonNullable<Signs['cards']>> {
  const cards: Signs['cards'] = [];
  for (const { start, end } of note.cards ?? []) {
    const card = text.slice(start, end);
    if (!/#|tag/i.test(card)) continue;
    cards.push({ text: card, signs: yield* signsOf({ text: card, note: yield* parseNoteInSteps(card) }) });
  }
  return cards;
}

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

function* hashNamesOutsideCode(text: string): Steps<string[]> {
  const pattern = new RegExp(HASH_NAME, 'y');
  const names = new Set<string>();
  for (const blocks of blockBatches(text, bodyStartOf(text))) {
    for (const block of blocks) {
      const part = block.type === 'fence' || isContainer(block) ? '' : text.slice(block.start, block.end);
      const hash = (at: number) => {
        const end = matchEnd(pattern, part, at);
        if (end >= 0) names.add(foldCase(part.slice(at + 1, end)));
      };
      if (part.includes('#')) yield* scanInlineInSteps(part, { hash, thorough: true });
    }
    yield;
  }
  return [...names];
}
