import { foldCase, isWithin } from '../base/paths';
import { compileName, type NameTest } from './pattern-name';
import {
  checkChoiceCount,
  cleanPattern,
  expandBraces,
  GLOBSTAR,
  isolateGlobstars,
  isWild,
  namesOf,
  QUOTE,
  unquote,
} from './pattern-syntax';

/** Doubt narrows, so one spelling matches less as an allow than as a deny. */
export type Sense = 'allow' | 'deny';

/** One brace-free reading of a pattern, as a row of names. */
export class Glob {
  /** The leading names that hold no wildcard, as a path. */
  readonly base: string;
  /** Whether it stands for `base`, all below it, and nothing else. */
  readonly literal: boolean;
  private readonly tests: (NameTest | typeof GLOBSTAR)[];

  /** A glob that covers what lies below its matches ends in `**`. */
  constructor(
    readonly names: readonly string[],
    sense: Sense,
  ) {
    const wild = names.findIndex(isWild);
    this.base = names.slice(0, wild).map(unquote).join('/');
    this.literal = names.slice(wild).every((name) => name === GLOBSTAR);
    this.tests = names.map((name) => (name === GLOBSTAR ? name : compileName(name, sense === 'deny')));
  }

  matches(path: string): boolean {
    return this.positionsAfter(path).includes(this.names.length);
  }

  /** How many of the glob's names can be used up by `path`, ascending. Following all at once needs no backtracking. */
  positionsAfter(path: string): number[] {
    let positions = this.reach([], 0);
    for (const name of path ? path.split('/') : []) {
      const next: number[] = [];
      for (const position of positions) {
        const test = this.tests[position];
        if (test === GLOBSTAR) this.reach(next, position);
        else if (test?.(name)) this.reach(next, position + 1);
      }
      positions = next;
    }
    return positions;
  }

  private reach(positions: number[], position: number): number[] {
    if (position <= (positions.at(-1) ?? -1)) return positions;
    positions.push(position);
    return this.tests[position] === GLOBSTAR ? this.reach(positions, position + 1) : positions;
  }
}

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
    this.globs = readings.map((reading) => new Glob(withEnding(reading, sense), sense));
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

/** An entry of `readPaths`, `writePaths` or `deletePaths`: a deny when it starts with `!`. */
export function parseEntry(entry: string): Pattern {
  return entry.startsWith('!') ? new Pattern(entry.slice(1), 'deny') : new Pattern(entry, 'allow');
}
