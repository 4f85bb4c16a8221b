import { invalidArgument } from '../base/errors';
import type { Steps } from '../base/pace';
import { extensionOf, foldCase, isWithin } from '../base/paths';
import { Anchors, headingKey, linkName } from './anchors';
import { baseSplices, type BaseRenames } from './bases';
import { chooseBlock, namedBlocks } from './block-ids';
import { canvasFields, isCardText } from './canvas-edit';
import { quote } from './choose';
import { bodyStartOf, findFrontmatter, keepingProperties, propertiesOf } from './frontmatter';
import { proseSplices, scanInlineInSteps } from './inline';
import { lineStart, shifted, splice, type Splice, trimmedEnd } from './lines';
import { parseNoteInSteps } from './parse';
import { editProperties, readOrRefuse } from './properties-edit';
import { findSection } from './sections';
import { isTagWithin, tagReader } from './tags';
import { scalarSplice } from './yaml-write';

const UNTIL_MENDED = 'Its properties cannot be changed until they are mended';

/** Renames a tag and those nested in it: in text, the `tags` property, cards and bases. Both names come without `#`. */
export function* renameTag(path: string, text: string, from: string, to: string): Steps<string> {
  const depth = from.split('/').length;
  const renamed = (tag: string): string | undefined =>
    isTagWithin(tag, from) ? [to, ...tag.split('/').slice(depth)].join('/') : undefined;
  function* inProse(part: string): Steps<Splice[]> {
    const splices: Splice[] = [];
    const tagAt = tagReader(part);
    const hash = (at: number): void => {
      const tag = tagAt(at) ?? '';
      const fresh = renamed(tag);
      if (fresh !== undefined) splices.push({ start: at + 1, end: at + 1 + tag.length, text: fresh });
    };
    yield* scanInlineInSteps(part, { hash });
    return splices;
  }
  const body = splice(text, yield* markdownSplices(path, text, { tag: renamed }, inProse));
  return extensionOf(path) === 'md' ? renameListedTags(body, from, to, renamed) : body;
}

function renameListedTags(
  text: string,
  from: string,
  to: string,
  renamed: (tag: string) => string | undefined,
): string {
  const span = findFrontmatter(text);
  if (!span || !mayMention(text.slice(span.start, span.end), from)) return text;
  const splices: Splice[] = [];
  const keys = new Set<string>();
  readOrRefuse(text, span, UNTIL_MENDED, (value, { range, type }, property) => {
    const changed = /^tags$/i.test(property) ? value.replace(/[^\s,#]+/g, (tag) => renamed(tag) ?? tag) : value;
    if (changed === value) return;
    keys.add(property);
    splices.push(
      scalarSplice(text, { start: span.start + range[0], end: span.start + range[1], value, quoting: type }, changed),
    );
  });
  let result = keepingProperties(text, splice(text, splices));
  // A list that held both names would now hold the new one twice.
  for (const key of keys) {
    const list = propertiesOf(result)?.[key];
    if (!Array.isArray(list)) continue;
    const seen = new Set<string>();
    const isFirst = (tag: string): boolean => seen.size < seen.add(foldCase(tag.replace(/^#/, ''))).size;
    const once = list.filter((item) => typeof item !== 'string' || !isTagWithin(item, to) || isFirst(item));
    if (once.length < list.length) result = editProperties(result, { set: { [key]: once } });
  }
  return result;
}

/** Renames a property in a note and in bases, in whatever case it is written. Only the bytes of its name change. */
export function* renameProperty(path: string, text: string, from: string, to: string): Steps<string> {
  const isOld = (name: string): boolean => foldCase(name) === foldCase(from);
  const splices = yield* markdownSplices(path, text, { property: (name) => (isOld(name) ? to : undefined) });
  const span = extensionOf(path) === 'md' ? findFrontmatter(text) : undefined;
  if (!span || !mayMention(text.slice(span.start, span.end), from)) return splice(text, splices);
  const { map, names } = readOrRefuse(text, span, UNTIL_MENDED);
  const at = names.includes(from) ? names.indexOf(from) : names.findIndex(isOld);
  const key = map?.items[at]?.key;
  if (key) {
    if (names.some((name, other) => other !== at && foldCase(name) === foldCase(to)))
      throw invalidArgument(`It already has a property ${quote(to)}.`);
    const written = {
      start: key.range[0],
      end: key.range[1],
      value: names[at] ?? '',
      quoting: 'type' in key ? key.type : undefined,
    };
    const yaml = text.slice(span.start, span.end);
    splices.push(...shifted([scalarSplice(yaml, written, to, map.flow ? 'flow' : 'block')], span.start));
  }
  return keepingProperties(text, splice(text, splices));
}

/** Gives a moved folder its new path where the filters of a base name it, or a folder within it. */
export function* renameFolder(path: string, text: string, from: string, to: string): Steps<string> {
  const folder = (named: string): string | undefined =>
    isWithin(named, from) ? to + named.slice(from.length) : undefined;
  return splice(text, yield* markdownSplices(path, text, { folder }));
}

/** False only if the YAML cannot hold the name, even in escapes. */
function mayMention(yaml: string, name: string): boolean {
  return /\\[xu]|''/i.test(yaml) || foldCase(yaml).includes(foldCase(name));
}

/** The changes to all the Markdown and bases in a note, canvas or base. */
function* markdownSplices(
  path: string,
  text: string,
  renames: BaseRenames,
  inProse?: (part: string) => Steps<Splice[]>,
): Steps<Splice[]> {
  function* inMarkdown(markdown: string, from: number): Steps<Splice[]> {
    const inText = inProse ? yield* proseSplices(markdown, from, /#/, inProse) : [];
    return inText.concat(yield* baseSplices(markdown, false, renames));
  }
  if (extensionOf(path) === 'base') return yield* baseSplices(text, true, renames);
  if (extensionOf(path) === 'md') return yield* inMarkdown(text, bodyStartOf(text));
  const splices: Splice[][] = [];
  for (const field of (yield* canvasFields(text)).filter(isCardText)) {
    splices.push(field.inJson(yield* inMarkdown(field.value, 0)));
    yield;
  }
  return splices.flat();
}

/** A note with a heading or block renamed, and the subpath that each link to the note must have from now on. */
export interface Renamed {
  text: string;
  subpathFor(old: string): string;
}

/** `to` is the new text. It may come with the marks of the level that the heading has. */
export function* renameHeading(text: string, from: string, to: string, occurrence?: number): Steps<Renamed> {
  const note = yield* parseNoteInSteps(text);
  const { heading } = yield* findSection(text, note, from, occurrence);
  const position = note.headings.indexOf(heading);
  const [, marks, name = ''] = /^(?:(#{1,6})[ \t]+)?(.*)$/s.exec(to.trim()) ?? [];
  if (marks && marks.length !== heading.level)
    throw invalidArgument('rename keeps the level of a heading. Leave out its # marks.');
  const underline = lineStart(text, heading.end);
  const isUnderlined = underline > heading.start;
  const start = isUnderlined ? heading.start : text.indexOf(heading.text, heading.start + heading.level);
  const end = isUnderlined ? trimmedEnd(text, start, underline) : start + heading.text.length;
  const result = splice(text, [{ start, end, text: heading.text === '' ? ` ${name}` : name }]);
  const before = yield* Anchors.inSteps({ note });
  const after = yield* Anchors.inSteps({ note: yield* parseNoteInSteps(result) });
  if (
    headingKey(name) === '' ||
    after.headings.length !== note.headings.length ||
    after.headings[position]?.text !== name
  )
    throw invalidArgument(`${quote(to)} cannot be the text of a heading. Give one line with a letter or digit in it.`);

  const subpathFor = (old: string): string => {
    const trail = before.trail(old);
    if (!trail) return old;
    const steps = old.split('#').filter(Boolean);
    const alike = trail.includes(position)
      ? steps.map((step, at) => (trail[at] === position ? linkName(name) : step)).join('#')
      : old;
    const subpath = after.spell(trail.at(-1) ?? 0, alike);
    if (subpath !== undefined) return subpath;
    throw invalidArgument(`The note has another heading ${quote(name)}, and links could not tell the two apart.`);
  };
  return { text: result, subpathFor };
}

export function* renameBlock(text: string, from: string, to: string): Steps<Renamed> {
  const blocks = yield* namedBlocks(text);
  const block = chooseBlock(text, blocks, from);
  const id = to.trim().replace(/^#?\^/, '');
  if (!/^[a-z\d-]+$/i.test(id)) throw invalidArgument('A block id holds only Latin letters, digits and dashes.');
  if (blocks.some((other) => other !== block && other.id.toLowerCase() === id.toLowerCase()))
    throw invalidArgument(`Another block already has the id ^${id}.`);
  const start = text.indexOf(`^${block.id}`, block.end) + 1;
  return {
    text: splice(text, [{ start, end: start + block.id.length, text: id }]),
    subpathFor: (old) => (old.toLowerCase() === `^${block.id.toLowerCase()}` ? `^${id}` : old),
  };
}
