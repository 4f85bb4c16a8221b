import { GateError } from '../base/errors';
import { LIMITS } from '../base/limits';
import { nameOf } from '../base/paths';
import { compileRegex } from './regex';

const WILDCARDS = new Map([
  ['**/', '(?:.*/)?'],
  ['**', '.*'],
  ['*', '[^/]*'],
  ['?', '[^/]'],
]);

/**
 * An agent's glob, matched in linear time and in any letter case. `*`, `**`, `?` and `{a,b}` are the only wildcards.
 * One without a slash is matched against the file name, so at any depth.
 */
export function compileGlob(glob: string): (path: string) => boolean {
  if (glob.length > LIMITS.globLength) {
    throw new GateError('too_large', `A glob holds at most ${LIMITS.globLength} characters.`);
  }
  const spelled = glob.toWellFormed().normalize('NFC').replaceAll('\\', '/');
  const regex = compileRegex(`^${translate(spelled.replace(/^\.?\/+/, ''))}$`, 'is');
  return spelled.includes('/') ? (path) => regex.test(path) : (path) => regex.test(nameOf(path));
}

function translate(glob: string): string {
  const pieces = Array.from(glob.matchAll(/\*{2,}\/?|./gsu), ([piece]) => piece.replace(/\*{3,}/, '**'));
  const source = pieces.map((piece) => WILDCARDS.get(piece) ?? piece.replace(/[$()+.[\]^{|}]/, '\\$&'));
  const open: { at: number; commas: number[] }[] = [];
  for (const [at, piece] of pieces.entries()) {
    if (piece === '{') open.push({ at, commas: [] });
    else if (piece === ',') open.at(-1)?.commas.push(at);
    else if (piece === '}') {
      // Braces that hold no comma, or are never closed, are part of a name.
      const group = open.pop();
      if (!group?.commas.length) continue;
      source[group.at] = '(?:';
      for (const comma of group.commas) source[comma] = '|';
      source[at] = ')';
    }
  }
  return source.join('');
}
