// The one glob engine, under access patterns and agents' globs. `*`, `**`, `?` and `{a,b}` are the only wildcards.
import picomatch from 'picomatch';
import { GateError, invalidArgument } from './errors';
import { LIMITS } from './limits';
import { foldCase, nameOf, parentOf } from './paths';

/** Starts a name that is taken letter for letter. No served name starts with a dot, so it is never ambiguous. */
export const QUOTE = '.=';
export const GLOBSTAR = '**';

/** What picomatch writes for `*`. */
const STAR = '[^/]*?';

const OPTIONS = { dot: true, fastpaths: false, maxLength: 65_536 };

type NameTest = (name: string) => boolean;

/** A glob without braces, as the names between its slashes. `**` stands for any number of names. */
export class Glob {
  /** The leading names that hold no wildcard, as a path. */
  readonly base: string;
  /** Whether it stands for `base`, all below it, and nothing else. */
  readonly literal: boolean;
  private readonly tests: (NameTest | typeof GLOBSTAR)[];
  /** The position of the last name that is not `**`. No earlier one can take the last name of a path. */
  private readonly lastName: number;
  /** Paths mostly come in order, so a folder is followed once for all its files. */
  private last?: { folder: string; positions: number[] };

  constructor(
    readonly names: readonly string[],
    anyCase: boolean,
  ) {
    const wild = names.findIndex(isWild);
    this.base = names.slice(0, wild).map(unquote).join('/');
    this.literal = names.slice(wild).every((name) => name === GLOBSTAR);
    this.lastName = names.findLastIndex((name) => name !== GLOBSTAR);
    this.tests = names.map((name) => (name === GLOBSTAR ? name : compileName(name, anyCase)));
  }

  matches(path: string): boolean {
    if (path === '') return this.positionsAfter(path).includes(this.names.length);
    const folder = parentOf(path);
    if (this.last?.folder !== folder) this.last = { folder, positions: this.positionsAfter(folder) };
    for (const position of this.last.positions) {
      const test = position >= this.lastName ? this.tests[position] : undefined;
      if (test === GLOBSTAR || test?.(nameOf(path))) return true;
    }
    return false;
  }

  /** How many of the glob's names can be used up by `path`, ascending. Following all at once needs no backtracking. */
  positionsAfter(path: string): number[] {
    return (path ? path.split('/') : []).reduce((positions, name) => this.step(positions, name), this.reach([], 0));
  }

  private step(positions: readonly number[], name: string): number[] {
    const next: number[] = [];
    for (const position of positions) {
      const test = this.tests[position];
      if (test === GLOBSTAR) this.reach(next, position);
      else if (test?.(name)) this.reach(next, position + 1);
    }
    return next;
  }

  private reach(positions: number[], position: number): number[] {
    if (position <= (positions.at(-1) ?? -1)) return positions;
    positions.push(position);
    return this.tests[position] === GLOBSTAR ? this.reach(positions, position + 1) : positions;
  }
}

/** An agent's glob, matched in any letter case. One without a slash is matched against the file name, so at any depth. */
export function compileGlob(glob: string): (path: string) => boolean {
  if (glob.length > LIMITS.globLength) {
    throw new GateError('too_large', `A glob holds at most ${LIMITS.globLength} characters.`);
  }
  const spelled = glob.toWellFormed().normalize('NFC').replaceAll('\\', '/');
  const choices = expandBraces(spelled.replace(/^\.?\/+/, '').replace(/\*{3,}/g, GLOBSTAR)).flatMap(isolateGlobstars);
  // The time that one path takes grows with this length, and cannot be paused.
  if (choices.join('').length > LIMITS.patternLength) {
    throw new GateError('too_large', 'The glob stands for too many choices. Use fewer braces and fewer **.');
  }
  // A closing `**` stands for what is in a folder, and not for the folder.
  const globs = choices.map((choice) => new Glob(choice.replace(/\*\*$/, '*/**').split('/'), true));
  return (path) => globs.some((one) => one.matches(spelled.includes('/') ? path : nameOf(path)));
}

export function isWild(name: string): boolean {
  return !name.startsWith(QUOTE) && /[*?]/.test(name);
}

export function unquote(name: string): string {
  return name.startsWith(QUOTE) ? name.slice(QUOTE.length) : name;
}

/** Every glob that `{a,b}` stands for. Braces that hold no comma, or never close, are plain text. */
export function expandBraces(glob: string): string[] {
  return expand(glob, (text) => {
    const marks = firstChoice(text);
    if (!marks) return undefined;
    const before = text.slice(0, marks[0]);
    const after = text.slice(Math.max(...marks) + 1);
    return marks.slice(0, -1).map((mark, index) => before + text.slice(mark + 1, marks[index + 1]) + after);
  });
}

/** Rewrites `a**b`, which may cross slashes, so that each `**` is a whole name. */
export function isolateGlobstars(glob: string): string[] {
  return expand(glob, (text) => {
    const names = text.split('/');
    const index = names.findIndex((name) => isWild(name) && name !== GLOBSTAR && name.includes(GLOBSTAR));
    return index < 0
      ? undefined
      : ['*', '*/**/*'].map((stars) =>
          names.map((name, at) => (at === index ? name.replace(/\*\*+/, stars) : name)).join('/'),
        );
  });
}

export function checkChoiceCount(count: number): void {
  if (count > LIMITS.patternChoices) {
    throw invalidArgument(`a pattern stands for at most ${LIMITS.patternChoices} choices; split it into several`);
  }
}

/** Applies `step` until it has nothing left to split. */
function expand(glob: string, step: (text: string) => string[] | undefined): string[] {
  const done: string[] = [];
  const waiting = [glob];
  for (let text = waiting.pop(); text !== undefined; text = waiting.pop()) {
    const choices = step(text);
    if (choices) waiting.push(...choices.reverse());
    else done.push(text);
    checkChoiceCount(done.length + waiting.length);
  }
  return done;
}

/** The offsets of the opening brace, commas and closing brace of the first group that closes and holds a comma. */
function firstChoice(glob: string): number[] | undefined {
  const open: number[][] = [];
  // The first alternative passes over quoted names.
  for (const { 0: mark, index } of glob.matchAll(/(?:^|\/)\.=[^/]*|[{,}]/g)) {
    if (mark === '{') open.push([index]);
    else if (mark === ',') open.at(-1)?.push(index);
    else if (mark === '}') {
      const group = open.pop();
      if (group && group.length > 1) return [...group, index];
    }
  }
  return undefined;
}

/** Matches one name of a path against one name of a pattern, in time linear in each. */
function compileName(glob: string, anyCase: boolean): NameTest {
  if (!isWild(glob)) {
    const text = unquote(glob);
    const folded = foldCase(text);
    return anyCase ? (name) => foldCase(name) === folded : (name) => name === text;
  }
  const asWritten = wildcardRegex(glob, anyCase ? 'isu' : 'su');
  if (!anyCase) return (name) => asWritten.test(name);
  // Folding can change a name's length (ß, ss), which `?` would notice, so a match of either spelling counts.
  const folded = wildcardRegex(foldCase(glob), 'su');
  return (name) => asWritten.test(name) || folded.test(foldCase(name));
}

function wildcardRegex(glob: string, flags: string): RegExp {
  // picomatch reads brackets, parentheses, quotes and more as syntax, so they reach it as character codes.
  const escaped = glob.replace(
    /[^*?\w\P{ASCII}]/gu,
    (mark) => `\\x${mark.charCodeAt(0).toString(16).padStart(2, '0')}`,
  );
  const [first, ...pieces] = picomatch.parse(escaped, OPTIONS).output.split(STAR);
  // Each piece between two stars keeps the first place where it fits, as a lookahead never backtracks.
  // No match is lost by that, and `*a*a*a*b` costs no more than `*b`.
  const rest = pieces.map((piece, index) =>
    index === pieces.length - 1 ? STAR + piece : `(?=(${STAR}${piece}))\\${index + 1}`,
  );
  return new RegExp(`^${first}${rest.join('')}$`, flags);
}
