import { invalidArgument } from '../base/errors';
import { checkChoiceCount, expandBraces, Glob, GLOBSTAR, isolateGlobstars, isWild, QUOTE, unquote } from '../base/glob';
import { LIMITS } from '../base/limits';
import { foldCase, isWithin } from '../base/paths';

/** Where a pattern can be read in two ways, an allow takes the narrower and a deny the wider. */
export type Sense = 'allow' | 'deny';

/** A compiled pattern, without the `!` of its list entry. Throws `invalid_argument` when it is malformed. */
export class Pattern {
  /** What the wildcards stand for. */
  readonly globs: readonly Glob[];
  /** The path that it names, when it stands for one file or folder and nothing else. The root is `''`. */
  readonly literal: string | undefined;
  /** The folder that holds all its matches, or the one path that it names. */
  readonly base: string;
  /** The path with this very spelling, which always matches. */
  readonly spelling: string;
  private readonly prefix: string;

  constructor(
    readonly text: string,
    readonly sense: Sense,
  ) {
    const glob = cleanPattern(text);
    const names = namesOf(glob);
    const choices = expandBraces(glob);
    const hasWildcard = choices.length > 1 || names.some(isWild);
    // With its braces as text, too: a folder can be named `{a,b}`.
    const readings = [...new Set([...choices, glob])].flatMap((choice) => {
      const anyDepth = sense === 'deny' && hasWildcard && !choice.replace(/\/$/, '').includes('/') && choice !== '';
      return isolateGlobstars(anyDepth ? `**/${choice}` : choice);
    });
    checkChoiceCount(readings.length);
    this.globs = readings.map((reading) => new Glob(withEnding(reading, sense), sense === 'deny'));
    this.base = this.globs.map(({ base }) => base).reduce(commonFolder);
    this.literal = this.globs.every(({ literal, base }) => literal && base === this.base) ? this.base : undefined;
    this.spelling = names.map(unquote).join('/');
    this.prefix = this.spell(this.literal ?? this.spelling);
  }

  /** `path` is normalised. `folded` is its `foldCase`, for callers that try many patterns. */
  matches(path: string, folded = foldCase(path)): boolean {
    if (isWithin(this.sense === 'deny' ? folded : path, this.prefix)) return true;
    return this.literal === undefined && this.globs.some((glob) => glob.matches(path));
  }

  /** A path as this pattern compares it. */
  spell(path: string): string {
    return this.sense === 'deny' ? foldCase(path) : path;
  }
}

/** A pattern in NFC with forward slashes. Throws `invalid_argument` for one that could never mean what it says. */
function cleanPattern(pattern: string): string {
  if (pattern.trim() === '') throw invalidArgument('a pattern cannot be empty; "**" is the whole vault');
  if (pattern.length > LIMITS.patternLength) {
    throw invalidArgument(`a pattern holds at most ${LIMITS.patternLength} characters`);
  }
  if (pattern.includes('\0') || !pattern.isWellFormed()) {
    throw invalidArgument('a pattern cannot hold a NUL character or half of a surrogate pair');
  }
  return pattern.normalize('NFC').replaceAll('\\', '/');
}

/** The names between the slashes. */
export function namesOf(glob: string): string[] {
  const names = glob.split('/').filter((name) => name !== '' && name !== '.');
  if (names.includes('..')) throw invalidArgument('a pattern cannot hold ".."; give it from the vault root');
  return names;
}

/** A match covers all below it, but an allow that ends in `*` means files only, or with a slash after it folders only. */
function withEnding(glob: string, sense: Sense): string[] {
  const names = namesOf(glob);
  const asFolder = glob.endsWith('/') || names.at(-1) === GLOBSTAR;
  while (names.at(-1) === GLOBSTAR) names.pop();
  const last = names.at(-1) ?? QUOTE;
  if (sense === 'deny' || !isWild(last) || !last.endsWith('*')) return [...names, GLOBSTAR];
  return asFolder ? [...names, '*', GLOBSTAR] : names;
}

function commonFolder(a: string, b: string): string {
  const names = a.split('/');
  while (!isWithin(b, names.join('/'))) names.pop();
  return names.join('/');
}

export function isDeny(entry: string): boolean {
  return entry.startsWith('!');
}

/** An entry of `readPaths`, `writePaths` or `deletePaths`: a deny when it starts with `!`. */
export function parseEntry(entry: string): Pattern {
  return isDeny(entry) ? new Pattern(entry.slice(1), 'deny') : new Pattern(entry, 'allow');
}
