import { lookup } from 'mrmime';
import { GateError } from './errors';
import { LIMITS } from './limits';
import { toNfc } from './unicode';

/** The one spelling of a vault path: NFC, forward slashes, no leading slash, no `.` or `..`. The root is `''`. */
export function normalizePath(raw: string): string {
  if (raw.length > LIMITS.pathLength) throw invalidPath(`A path holds at most ${LIMITS.pathLength} characters.`);
  if (raw.includes('\0')) throw invalidPath('A path cannot hold a NUL character.');
  if (!raw.isWellFormed()) throw invalidPath('A path cannot hold half of a surrogate pair.');
  const segments: string[] = [];
  for (const segment of raw.normalize('NFC').split(/[\\/]/)) {
    if (segment === '..') {
      if (segments.pop() === undefined) throw invalidPath('The path leaves the vault. Give it from the vault root.');
    } else if (segment.length > LIMITS.nameLength) {
      throw invalidPath(`A file or folder name holds at most ${LIMITS.nameLength} characters.`);
    } else if (segment !== '' && segment !== '.') segments.push(segment);
  }
  return segments.join('/');
}

export function invalidPath(message: string): GateError {
  return new GateError('invalid_path', message);
}

export function parentOf(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf('/')));
}

export function nameOf(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}

/** In lower case and without the dot; `''` when there is none. */
export function extensionOf(path: string): string {
  const dot = path.lastIndexOf('.');
  return dot > path.lastIndexOf('/') + 1 ? path.slice(dot + 1).toLowerCase() : '';
}

/** The file name without its extension. */
export function stemOf(path: string): string {
  const name = nameOf(path);
  return extensionOf(path) ? name.slice(0, name.lastIndexOf('.')) : name;
}

/** The name as Obsidian shows it: a note's has no `.md`. */
export function shownName(path: string): string {
  const name = nameOf(path);
  return name.endsWith('.md') || extensionOf(name) === 'md' ? name.slice(0, -'.md'.length) : name;
}

export function joinPath(folder: string, name: string): string {
  return folder ? `${folder}/${name}` : name;
}

/** Whether `path` is `folder` or lies below it. */
export function isWithin(path: string, folder: string): boolean {
  return folder === '' || (path.startsWith(folder) && (path.length === folder.length || path[folder.length] === '/'));
}

export interface Move {
  from: string;
  to: string;
}

/** Where a path at or below `from` is after the move. */
export function movedPath(path: string, { from, to }: Move): string {
  return to + path.slice(from.length);
}

export function hasDotSegment(path: string): boolean {
  return path.startsWith('.') || path.includes('/.');
}

/** Equal for two spellings that a case-insensitive disk may take as one name. */
export function foldCase(text: string): string {
  if (/^[ -~]*$/.test(text)) return text.toLowerCase();
  return toNfc(text.toLowerCase().toUpperCase().toLowerCase().replaceAll('ς', 'σ'));
}

/** Path order: by UTF-16 code unit, the same on every platform and in every locale. */
export function comparePaths(a: string, b: string): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

/** The folders above `path`, outermost first, without the root. */
export function ancestorsOf(path: string): string[] {
  const ancestors: string[] = [];
  for (let at = path.indexOf('/'); at !== -1; at = path.indexOf('/', at + 1)) ancestors.push(path.slice(0, at));
  return ancestors;
}

/** `Plan.md` and 2 give `Plan 2.md`. A name near the length limit is shortened to make room. */
export function numbered(name: string, number: number): string {
  const stem = [...stemOf(name)];
  const ending = ` ${number}${name.slice(stemOf(name).length)}`;
  while (stem.length > 1 && new TextEncoder().encode(stem.join('') + ending).length > LIMITS.nameLength) stem.pop();
  return stem.join('') + ending;
}

/** Equal for a file's path and every link target that could lead to it. */
export function linkKey(pathOrTarget: string): string {
  let key = nameOf(pathOrTarget).toLowerCase();
  while (key.endsWith('.md')) key = key.slice(0, -3);
  return key;
}

/** Whether files of this name have text, links and tags. */
export function isNote(path: string): boolean {
  const extension = extensionOf(path);
  return extension === 'md' || extension === 'canvas';
}

const OBSIDIAN_TYPES = new Map([
  ['canvas', 'application/json'],
  ['base', 'text/yaml'],
]);

export function contentTypeOf(path: string): string {
  const extension = extensionOf(path);
  // mrmime's table is a plain object, so a file named `a.constructor` finds a function in it.
  const type: unknown = OBSIDIAN_TYPES.get(extension) ?? lookup(extension);
  return typeof type === 'string' ? type : 'application/octet-stream';
}

/** Kinds of text that the table of content types lacks, or takes for something else. */
const MORE_TEXT = /^(org|rst|adoc|tex|typ|bib|ris|srt|eml|qmd|rmd|jsonl|toml|xml|opml|sql|sh|ps1|py|r|rb|go|rs|tsx?)$/;

/** Whether files of this name hold text without being notes. A base is one. */
export function isPlainText(path: string): boolean {
  return !isNote(path) && (/^text\/|json$/.test(contentTypeOf(path)) || MORE_TEXT.test(extensionOf(path)));
}
