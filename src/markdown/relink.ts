import { invalidArgument } from '../base/errors';
import { mapInSteps, runAtOnce, type Steps } from '../base/pace';
import { extensionOf } from '../base/paths';
import { toNfc } from '../base/unicode';
import { baseSplices } from './bases';
import { parseCanvasInSteps } from './canvas';
import { type CanvasField, canvasFields, isCardText } from './canvas-edit';
import { quote } from './choose';
import { findFrontmatter, readProperties } from './frontmatter';
import { proseSplices, scanInlineInSteps } from './inline';
import { splice, type Splice, textStart } from './lines';
import { readWikilink, type WrittenLink } from './link-syntax';
import { scalarSplice } from './yaml-write';

/** Where a link leads, as it is spelled. The target is `''` within a note, and the subpath is `''` when there is none. */
export interface Address {
  target: string;
  subpath: string;
}

export type LinkStyle = 'wiki' | 'markdown' | 'file-card';
type Retarget = (link: Address & { style: LinkStyle }) => string | undefined;
export type Readdress = (link: Address & { style: LinkStyle }) => Address | undefined;

/** Every link holds one of these, so text without them need not be parsed. */
const LINK_MARK = /\[\[|\][(:]/;

/** Gives links to other files the targets that `retarget` returns. Only the file part of each changes. */
export function relink(path: string, text: string, retarget: Retarget): Steps<string> {
  return readdress(path, text, (link) => ({ ...link, target: (link.target && retarget(link)) ?? link.target }));
}

/** Gives the links of a note, canvas or base the addresses that `change` returns. Those in bases are asked for last. */
export function* readdress(path: string, text: string, change: Readdress): Steps<string> {
  if (extensionOf(path) === 'canvas') return splice(text, yield* canvasSplices(text, change));
  if (extensionOf(path) === 'base') return splice(text, yield* baseLinkSplices(text, true, change));
  const frontmatter = findFrontmatter(text);
  const linked = frontmatter && /\[\[|\]\(|\\/.test(text.slice(0, frontmatter.end));
  const inProperties = (linked ? readProperties(text, frontmatter).links : []).flatMap((scalar) => {
    const changes = linkSplices(scalar.value, scalar.link, change);
    return changes.length > 0 ? scalarSplice(text, scalar, splice(scalar.value, changes)) : [];
  });
  const inBody = yield* bodySplices(text, frontmatter?.bodyStart ?? textStart(text), change);
  return splice(text, [...inProperties, ...inBody, ...(yield* baseLinkSplices(text, false, change))]);
}

/** What the expressions of a `.base` file, or of a note's `base` blocks, name as links: `link("Books")` and the like. */
export function baseLinks(path: string, text: string): Address[] {
  const links: Address[] = [];
  runAtOnce(baseLinkSplices(text, extensionOf(path) === 'base', (link) => void links.push(link)));
  return links;
}

function* baseLinkSplices(text: string, isBaseFile: boolean, change: Readdress): Steps<Splice[]> {
  const link = (address: string): string | undefined => {
    const written = `[[${address}]]`;
    const parsed = readWikilink(written, 0);
    const changes = parsed?.target ? linkSplices(written, parsed, change) : [];
    return changes.length > 0 ? splice(written, changes).slice(2, -2) : undefined;
  };
  return yield* baseSplices(text, isBaseFile, { link });
}

function bodySplices(text: string, from: number, change: Readdress): Steps<Splice[]> {
  return proseSplices(text, from, LINK_MARK, (part) => blockSplices(part, change));
}

function* blockSplices(part: string, change: Readdress): Steps<Splice[]> {
  const links = yield* linksIn(part);
  const changes = (yield* mapInSteps(links, (link) => linkSplices(part, link, change))).flat();
  // A mark in a new name can pair with a stray one nearby, and turn links into code or maths.
  const risky = changes.find(({ text }) => /[`$<>]/.test(text));
  if (risky && (yield* linksIn(splice(part, changes))).length !== links.length)
    throw unspellable(risky.text, 'this paragraph');
  return changes;
}

function* linksIn(text: string): Steps<WrittenLink[]> {
  const links: WrittenLink[] = [];
  yield* scanInlineInSteps(text, { link: (link) => links.push(link) });
  return links;
}

function linkSplices(text: string, link: WrittenLink, change: Readdress): Splice[] {
  const { style, target, subpath = '', fileStart, fileEnd, addressEnd } = link;
  const fresh = change({ target, subpath, style }) ?? { target, subpath };
  const spell = (name: string, end: number): string =>
    style === 'markdown'
      ? destination(name, text[fileStart - 1] === '<')
      : wikilinkName(end === fileEnd ? '[' : '', name, text[end]);
  const splices: Splice[] = [];
  if (fresh.target !== target) splices.push({ start: fileStart, end: fileEnd, text: spell(fresh.target, fileEnd) });
  if (fresh.subpath !== subpath) {
    const steps = (fresh.subpath === '' ? [] : fresh.subpath.split('#')).map((step) => `#${spell(step, addressEnd)}`);
    splices.push({ start: fileEnd, end: addressEnd, text: steps.join('') });
  }
  return splices;
}

function wikilinkName(before: string, name: string, next: string | undefined): string {
  const breaksLink = /[#|\r\n]|\[\[|\]\]|\\$/.test(before + name) || (name.endsWith(']') && next === ']');
  if (breaksLink || name.trim() !== name || name === '') throw unspellable(name, 'a wikilink');
  return name;
}

/** Escapes no more than a Markdown destination needs, since Obsidian leaves the escapes of `&`, `?` and `+` undecoded. */
function destination(target: string, bracketed: boolean): string {
  if (target.includes('#') || target.trim() !== target || target === '') throw unspellable(target, 'a Markdown link');
  const balanced = !/[()]/.test(target.replace(/\([^()]*\)/g, ''));
  return target.replace(/[\s\p{Cc}%<>\\|[\]`:()]|&(?=\w+;)/gu, (mark) => {
    if (mark === '(' || mark === ')') return balanced || bracketed ? mark : mark === '(' ? '%28' : '%29';
    if (mark === '&' || mark === ':') return `\\${mark}`;
    return mark === ' ' && bracketed ? mark : encodeURIComponent(mark);
  });
}

function unspellable(target: string, place: string): Error {
  return invalidArgument(
    `${quote(target)} cannot be written as a link in ${place}. Choose a name without # | [ ] \` $.`,
  );
}

function* canvasSplices(json: string, change: Readdress): Steps<Splice[]> {
  if ((yield* parseCanvasInSteps(json)).note.links.length === 0) return [];
  const set = (field: CanvasField | undefined, text: string): Splice[] =>
    field?.inJson([{ start: 0, end: field.value.length, text }]) ?? [];
  const changes = yield* mapInSteps(yield* canvasFields(json), (field) => {
    const { list, key, value, siblings } = field;
    if (isCardText(field)) return field.inJson(runAtOnce(bodySplices(value, 0, change)));
    if (list !== 'nodes' || value === '' || (key !== 'file' && key !== 'background')) return [];
    const old = { target: toNfc(value), subpath: siblings.get('subpath')?.value.replace(/^#/, '') ?? '' };
    const { target, subpath } = change({ ...old, style: 'file-card' }) ?? old;
    return [
      ...(target === old.target ? [] : set(field, target)),
      ...(subpath === old.subpath ? [] : set(siblings.get('subpath'), subpath && `#${subpath}`)),
    ];
  });
  return changes.flat();
}
