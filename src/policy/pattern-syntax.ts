import { invalidArgument } from '../base/errors';
import { LIMITS } from '../base/limits';

/** Starts a name that is taken letter for letter. No served name starts with a dot, so it is never ambiguous. */
export const QUOTE = '.=';
export const GLOBSTAR = '**';

/** A pattern in NFC with forward slashes. Throws `invalid_argument` for one that could never mean what it says. */
export function cleanPattern(pattern: string): string {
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
