import { invalidArgument } from '../base/errors';

const PIECES = /\[(?:\\.|[^\]\\])*\]|\\k<|\\u\{\w+\}|\\.|\(\?<?[=!]|\(\?:|\{\d+(?:,\d*)?\}|./gs;
const RANGE_BEYOND_LATIN = /-(?:\\u|[\u0100-\uffff])/g;
/** Ignoring case in a wide range of characters takes the engine as long as compiling this many instructions. */
const RANGE_COST = 80;

/**
 * About how much a pattern costs to compile, in instructions, told before the engine spends it.
 * Refuses by name what a linear-time engine cannot do.
 */
export function inspectPattern(source: string, ignoreCase: boolean): number {
  const groupStarts: number[] = [];
  let size = 0;
  let last = 0;
  for (const [piece] of source.matchAll(PIECES)) {
    refuseLacking(piece);
    if (piece.startsWith('(')) groupStarts.push(size);
    else if (piece === ')') last = size - (groupStarts.pop() ?? 0);
    else if (/^\{./.test(piece)) size += last * Math.max(0, ...piece.split(/\D/).map((count) => Number(count) - 1));
    else {
      last = 1;
      size += 1 + (ignoreCase ? (piece.match(RANGE_BEYOND_LATIN)?.length ?? 0) * RANGE_COST : 0);
    }
  }
  return size;
}

function refuseLacking(piece: string): void {
  let feature: string | undefined;
  if (/^\(\?<[=!]/.test(piece)) feature = `lookbehind, ${piece}...)`;
  else if (/^\(\?[=!]/.test(piece)) feature = `lookahead, ${piece}...)`;
  else if (/^\\(k<|[1-9])/.test(piece)) feature = `a backreference, ${piece}`;
  if (feature) throw invalidArgument(`Regular expressions run in linear time here, so ${feature}, is not supported.`);
}
