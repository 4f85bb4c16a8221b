import { RE2JS } from 're2js';
import { GateError, invalidArgument, messageOf } from '../base/errors';
import { LIMITS } from '../base/limits';
import type { Steps } from '../base/pace';
import type { Span } from '../markdown/note';
import { sieveOf, type Sieve } from './sieve';

/** A regular expression in JavaScript's syntax that runs in time linear in the text. It holds no position. */
export interface Regex {
  /** Its number of instructions. One match costs at most this for each character; `replace` and `split` make many. */
  readonly size: number;
  readonly source: string;
  test(text: string): boolean;
  find(text: string, from?: number): Span | undefined;
  /** Every match with the `g` flag, else the first. `$1` and `$&` work as in JavaScript. */
  replace(text: string, replacement: string): string;
  /** The text between matches; with `groups`, also what each match captured. */
  split(text: string, groups?: boolean): string[];
  /** Where the first match starts, or -1. A long text is read in overlapping windows, with a pause between them. */
  search(text: string): Steps<number>;
  /** Like `test`, in the same windows. It is quicker than `search`. */
  isIn(text: string): Steps<boolean>;
  /** False only if there is no match. Far quicker than `test`. */
  mayBeIn(text: string): boolean;
}

/** Characters times instructions that the engine gets through in one go, even on its slowest path. */
const WINDOW_WORK = 400_000;
const SMALLEST_WINDOW = 1500;
const PIECES = /\[(?:\\.|[^\]\\])*\]|\\k<|\\u\{\w+\}|\\.|\(\?<?[=!]|\(\?:|\{\d+(?:,\d*)?\}|./gs;
const RANGE_BEYOND_LATIN = /-(?:\\u|[\u0100-\uffff])/g;
/** Ignoring case in a wide range of characters takes the engine as long as compiling this many instructions. */
const RANGE_COST = 80;

export function compileRegex(source: string, flags = ''): Regex {
  const { engine, size } = compile(source, flags);
  const sieve = sieveOf(source, flags);
  const windows = new Windows(engine, sieve);
  return {
    size,
    source,
    test: (text) => engine.test(text),
    mayBeIn: sieve.passes,
    find: (text, from = 0) => find(engine, text, from),
    replace(text, replacement) {
      const matcher = engine.matcher(text);
      return flags.includes('g') ? matcher.replaceAll(replacement) : matcher.replaceFirst(replacement);
    },
    split(text, groups = false) {
      if (text === '') return engine.test('') ? [] : [''];
      const parts: string[] = [];
      let start = 0;
      for (const matcher = engine.matcher(text); matcher.find() && matcher.start() < text.length;) {
        if (matcher.end() === start) continue;
        parts.push(text.slice(start, matcher.start()));
        for (let group = 1; groups && group <= matcher.groupCount(); group++) parts.push(matcher.group(group) ?? '');
        start = matcher.end();
      }
      return [...parts, text.slice(start)];
    },
    search: (text) => windows.search(text),
    isIn: (text) => windows.isIn(text),
  };
}

/** Reads a long text in overlapping windows. */
class Windows {
  /** The pattern and then one more character. */
  private followed?: RE2JS;

  constructor(
    private readonly engine: RE2JS,
    private readonly sieve: Sieve,
  ) {}

  search(text: string): Steps<number> {
    return this.scan(text, (reader, part, from) => find(reader, part, from)?.start);
  }

  *isIn(text: string): Steps<boolean> {
    // Only a match that begins in the context before a window may be a false one.
    return (yield* this.scan(text, (reader, part, from) => (from === 0 ? 0 : find(reader, part, from)?.start))) >= 0;
  }

  /** Gives each part of a window that holds a match to `locate`, until that finds it. */
  private *scan(
    text: string,
    locate: (reader: RE2JS, part: string, from: number) => number | undefined,
  ): Steps<number> {
    const { engine } = this;
    const width = Math.max(SMALLEST_WINDOW, Math.floor(WINDOW_WORK / engine.programSize()));
    for (let start = 0; ; start += width - Math.max(1000, width >> 2)) {
      // With one character of context on each side, ^, $ and \b never take a window's edge for the text's.
      const context = Math.max(0, start - 1);
      const last = start + width >= text.length;
      const window = text.slice(context, start + width + 1);
      for (const span of this.sieve.parts(window)) {
        const reader = last ? engine : (this.followed ??= RE2JS.compile(`(?:${engine.pattern()})(?s:.)`));
        const part = window.slice(span.start, span.end);
        const found = reader.test(part) ? locate(reader, part, Math.max(0, start - context - span.start)) : undefined;
        if (found !== undefined) return context + span.start + found;
      }
      if (last) return -1;
      yield;
    }
  }
}

function find(engine: RE2JS, text: string, from: number): Span | undefined {
  const matcher = engine.matcher(text);
  return from <= text.length && matcher.find(from) ? { start: matcher.start(), end: matcher.end() } : undefined;
}

function compile(source: string, flags: string): { engine: RE2JS; size: number } {
  if (source.length > LIMITS.queryLength) throw regexTooLarge();
  const unknown = /[^gimsu]/.exec(flags);
  if (unknown) throw invalidArgument(`The regular expression flag "${unknown[0]}" is not supported. Use g, i, m or s.`);
  const estimate = inspectPattern(source, flags.includes('i'));
  if (!(estimate <= LIMITS.regexInstructions)) throw regexTooLarge();
  let engine: RE2JS;
  try {
    // JavaScript's own engine only checks the syntax. It never runs the expression.
    engine = RE2JS.compile(RE2JS.translateRegExp(new RegExp(source, flags)));
  } catch (error) {
    throw invalidArgument(`The regular expression is not valid: ${messageOf(error).replace(/^Invalid.*: /s, '')}.`);
  }
  if (engine.programSize() > LIMITS.regexInstructions) throw regexTooLarge();
  return { engine, size: Math.max(estimate, engine.programSize()) };
}

function regexTooLarge(): GateError {
  return new GateError('too_large', 'The regular expression is too large. Shorten it, or use smaller repeat counts.');
}

/**
 * About how much a pattern costs to compile, in instructions, told before the engine spends it.
 * Refuses by name what a linear-time engine cannot do.
 */
function inspectPattern(source: string, ignoreCase: boolean): number {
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
