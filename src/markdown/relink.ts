import { visit } from 'jsonc-parser';
import { invalidArgument } from '../base/errors';
import { extensionOf } from '../base/paths';
import { toNfc } from '../base/unicode';
import { isProse, walkBlocks } from './blocks';
import { parseCanvas } from './canvas';
import { quote } from './choose';
import { findFrontmatter, type PropertyLink, readProperties } from './frontmatter';
import { scanInline } from './inline';
import { splice, type Splice, textStart } from './lines';
import type { WrittenLink } from './link-syntax';
import { inline } from './yaml-write';

export type Retarget = (link: { target: string; style: 'wiki' | 'markdown' | 'file-card' }) => string | undefined;

/** Every link holds one of these, so text without them need not be parsed. */
const LINK_MARK = /\[\[|\][(:]/;

/** Gives links the targets that `retarget` returns. Only the file part of each changes. */
export function relink(path: string, text: string, retarget: Retarget): string {
  if (extensionOf(path) === 'canvas') return splice(text, canvasSplices(text, retarget));
  const frontmatter = findFrontmatter(text);
  const inProperties =
    frontmatter && /\[\[|\]\(|\\/.test(text.slice(0, frontmatter.end))
      ? readProperties(text, frontmatter).links.flatMap((link) => propertySplice(text, link, retarget))
      : [];
  return splice(text, [...inProperties, ...bodySplices(text, frontmatter?.bodyStart ?? textStart(text), retarget)]);
}

function bodySplices(text: string, from: number, retarget: Retarget): Splice[] {
  const splices: Splice[] = [];
  if (!LINK_MARK.test(text.slice(from))) return splices;
  walkBlocks(text, from, (block) => {
    const part = isProse(block) ? text.slice(block.start, block.end) : '';
    if (!LINK_MARK.test(part)) return;
    const links = linksIn(part);
    const changes = links.flatMap((link) => linkSplice(part, link, retarget));
    // A mark in a new name can pair with a stray one nearby, and turn links into code or maths.
    const risky = changes.find((change) => /[`$<>]/.test(change.text));
    if (risky && linksIn(splice(part, changes)).length !== links.length)
      throw unspellable(risky.text, 'this paragraph');
    for (const { start, end, text } of changes)
      splices.push({ start: block.start + start, end: block.start + end, text });
  });
  return splices;
}

function linksIn(text: string): WrittenLink[] {
  const links: WrittenLink[] = [];
  scanInline(text, { link: (link) => links.push(link) });
  return links;
}

function linkSplice(text: string, link: WrittenLink, retarget: Retarget): Splice[] {
  const { style, fileStart: start, fileEnd: end } = link;
  const target = link.target === '' ? undefined : retarget({ target: link.target, style });
  if (target === undefined || target === link.target) return [];
  if (style === 'markdown') return [{ start, end, text: destination(target, text[start - 1] === '<') }];
  const breaksLink = /[#|\r\n]|\[\[|\]\]|^\[|\\$/.test(target) || (target.endsWith(']') && text[end] === ']');
  if (breaksLink || target.trim() !== target || target === '') throw unspellable(target, 'a wikilink');
  return [{ start, end, text: target }];
}

/** Escapes no more than a Markdown destination needs, since Obsidian leaves the escapes of `&`, `?` and `+` undecoded. */
function destination(target: string, bracketed: boolean): string {
  if (target.includes('#') || target.trim() !== target || target === '') throw unspellable(target, 'a Markdown link');
  const balanced = !/[()]/.test(target.replace(/\([^()]*\)/g, ''));
  return target.replace(/[\s\p{Cc}%<>\\|[\]`:()]|&(?=\w+;)/gu, (mark) => {
    if (mark === '(' || mark === ')') return balanced || bracketed ? mark : mark === '(' ? '%28' : '%29';
    return mark === ' ' && bracketed ? mark : encodeURIComponent(mark);
  });
}

function unspellable(target: string, place: string): Error {
  return invalidArgument(
    `${quote(target)} cannot be written as a link in ${place}. Choose a name without # | [ ] \` $.`,
  );
}

function propertySplice(
  text: string,
  { start, end, value, quoting, link }: PropertyLink,
  retarget: Retarget,
): Splice[] {
  const changes = linkSplice(value, link, retarget);
  if (changes.length === 0) return [];
  const changed = splice(value, changes);
  if (quoting === 'QUOTE_DOUBLE' || quoting === 'QUOTE_SINGLE')
    return [{ start, end, text: inline(changed, 'flow', quoting) }];
  // A block scalar has no escapes, and a link cannot start a plain one.
  const at = text.slice(start, end).lastIndexOf(value);
  if (at >= 0) return [{ start: start + at, end: start + at + value.length, text: changed }];
  return [{ start, end: start + text.slice(start, end).trimEnd().length, text: inline(changed, 'flow') }];
}

function canvasSplices(json: string, retarget: Retarget): Splice[] {
  const splices: Splice[] = [];
  if (parseCanvas(json).note.links.length === 0) return splices;
  const top = textStart(json);
  const onLiteralValue = (
    value: unknown,
    offset: number,
    _length: number,
    _line: number,
    _column: number,
    pathOf: () => unknown[],
  ) => {
    const [list, , key, deeper] = pathOf();
    if (list !== 'nodes' || deeper !== undefined || typeof value !== 'string' || value === '') return;
    let changes: Splice[] = [];
    if (key === 'text' || key === 'label') changes = bodySplices(value, 0, retarget);
    else if (key === 'file' || key === 'background') {
      const target = toNfc(value);
      const text = retarget({ target, style: 'file-card' }) ?? target;
      if (text !== target) changes = [{ start: 0, end: value.length, text }];
    }
    const inJson = stringOffsets(json, top + offset + 1);
    for (const { start, end, text } of changes) {
      splices.push({ start: inJson(start), end: inJson(end), text: JSON.stringify(text).slice(1, -1) });
    }
  };
  try {
    visit(json.slice(top), { onLiteralValue });
  } catch (error) {
    throw error instanceof RangeError
      ? invalidArgument('The canvas nests too deeply for its links to be changed.')
      : error;
  }
  return splices;
}

/** Maps rising offsets in a decoded JSON string to the JSON, where the string's content begins at `start`. */
function stringOffsets(json: string, start: number): (offset: number) => number {
  let at = start;
  let decoded = 0;
  return (offset) => {
    for (; decoded < offset; decoded++) at += json[at] !== '\\' ? 1 : json[at + 1] === 'u' ? 6 : 2;
    return at;
  };
}
