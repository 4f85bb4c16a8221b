import { expandBraces, type Glob, GLOBSTAR, isWild, QUOTE } from '../base/glob';
import { isWithin, movedPath, parentOf } from '../base/paths';
import { namesOf, parseEntry, Pattern, type Sense } from './pattern';

/** The pattern that matches this normalised path, what lies below it, and nothing else. Prefix `!` to deny. */
export function literalPattern(path: string): string {
  if (path === '') return GLOBSTAR;
  const syntax = /\{.*,.*\}/s.test(path) ? /[*?{}]/ : /[*?]/;
  const names = path.split('/').map((name) => (syntax.test(name) || name.trim() === '' ? QUOTE + name : name));
  return names.join('/').replace(/^!/, '/!');
}

/** The one path that a list entry or rule glob names, if it holds no wildcard. The root is `''`. */
export function literalPath(entry: string): string | undefined {
  return parseEntry(entry).literal;
}

/**
 * The patterns that replace `text` once the file or folder `from` is named `to`; `[text]` when it is not concerned.
 * A pattern that names `from`, or a path below it, moves along. A deny whose wildcard stops matching gains a second
 * pattern for the new name. Moving something out of a folder that a pattern covers whole leaves that pattern behind.
 */
export function renamePattern(text: string, sense: Sense, from: string, to: string): string[] {
  const pattern = new Pattern(text, sense);
  const names = (path: string) => isWithin(pattern.spell(path), pattern.spell(from));
  if (names(pattern.base) && expandBraces(text).length === 1) return [withBase(text, from, to)];
  if (pattern.matches(parentOf(from))) return [text];
  const concerned = pattern.globs.filter((glob) => sense === 'deny' || names(glob.base));
  const added = concerned.flatMap((glob) => remainders(glob, from, to)).map((rest) => below(to, rest));
  if (sense === 'allow' && !pattern.spelling.includes('*') && names(pattern.spelling)) {
    added.push(literalPattern(movedPath(pattern.spelling, { from, to })));
  }
  return [...new Set([text, ...added])];
}

/** Keeps the owner's spelling of all that follows the renamed part. */
function withBase(text: string, from: string, to: string): string {
  const rest = namesOf(text.replaceAll('\\', '/')).slice(from.split('/').length);
  const slash = /[\\/]$/.test(text) ? '/' : '';
  return [literalPattern(to), ...rest].join('/') + slash;
}

/** What the glob still has to match below `from`, unless it would do so below `to` anyway. */
function remainders(glob: Glob, from: string, to: string): (readonly string[])[] {
  const kept = glob.positionsAfter(to);
  const lost = glob.positionsAfter(from).filter((position) => !kept.includes(position));
  // The position after a `**` adds nothing to the `**` itself.
  return lost.filter((position) => glob.names[position - 1] !== GLOBSTAR).map((position) => glob.names.slice(position));
}

function below(folder: string, rest: readonly string[]): string {
  // A closing `**` goes without saying, unless it follows a wildcard.
  const implied = rest.at(-1) === GLOBSTAR && !isWild(rest.at(-2) ?? '');
  return [literalPattern(folder), ...(implied ? rest.slice(0, -1) : rest)].join('/');
}
