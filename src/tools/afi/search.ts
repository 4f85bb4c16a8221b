import * as z from 'zod';
import { GateError, invalidArgument } from '../../base/errors';
import { LIMITS } from '../../base/limits';
import { filterInSteps, runPaced, type Steps } from '../../base/pace';
import { comparePaths, extensionOf, isNote, isPlainText } from '../../base/paths';
import { toNfc, toNfcInSteps } from '../../base/unicode';
import type { Entry } from '../../index/entry';
import { needOfRegex, needOfText } from '../../search/fragments';
import { compileRegex, type Regex } from '../../search/regex';
import type { View } from '../../view/view';
import { shortText } from '../arguments';
import { pagingArguments } from '../paging';
import { defineOperation } from '../tool';

const DEFAULT_MATCHES = 100;
const SHOWN_CHARACTERS = 500;
const STEP_LINES = 256;

interface Match {
  path: string;
  line: number;
  column: number;
  text: string;
}

interface Found {
  matches: Match[];
  next_cursor?: string;
}

interface Position {
  path: string;
  line: number;
}

type Finder = string | Regex;

/** The first match on each line, in path and line order. With `flags`, even empty, the query is a regex. */
export const afiSearch = defineOperation({
  name: 'afi_search',
  shows: 'rows',
  scopes: ['read:notes'],
  input: z.object({
    query: shortText.min(1),
    flags: z.string().optional(),
    path: z.string().optional(),
    ...pagingArguments,
  }),
  async run(view, args): Promise<Found> {
    const finder = finderFor(args.query, args.flags);
    const limit = Math.min(args.limit ?? DEFAULT_MATCHES, LIMITS.pageEntries);
    const from = positionOf(args.cursor);
    const files = await view.filesIn(view.path(args.path ?? ''));
    const likely = await view.mayHold(typeof finder === 'string' ? needOfText(finder) : needOfRegex(finder.source));
    // The index holds the words of a note as it is saved. Those of a canvas are its cards', not its JSON's.
    const tried = await runPaced(filterInSteps(files, ({ path }) => likely.has(path) || extensionOf(path) !== 'md'));
    return runPaced(scan(view, tried, finder, from, limit));
  },
});

function* scan(view: View, files: Entry[], finder: Finder, from: Position, limit: number): Steps<Found> {
  const matches: Match[] = [];
  for (const entry of files) {
    if (comparePaths(entry.path, from.path) < 0) continue;
    yield;
    const saved = textOf(view, entry);
    const text = yield* toNfcInSteps(saved.replace(/^\uFEFF/, ''));
    if (typeof finder === 'string' && !text.includes(finder)) continue;
    let line = 0;
    for (const content of linesOf(text)) {
      if (++line % STEP_LINES === 0 || typeof finder !== 'string') yield;
      if (line < from.line && entry.path === from.path) continue;
      const index = typeof finder === 'string' ? content.indexOf(finder) : yield* finder.search(content);
      if (index < 0) continue;
      if (matches.length === limit) return { matches, next_cursor: cursorAt(entry.path, line) };
      matches.push({ path: `/${entry.path}`, line, column: index + 1, text: around(content, index) });
    }
  }
  return { matches };
}

function finderFor(query: string, flags: string | undefined): Finder {
  const wanted = toNfc(query);
  if (flags !== undefined) return compileRegex(wanted, flags);
  if (/[\r\n]/.test(wanted)) throw invalidArgument('query is matched within one line, so it cannot hold a line break.');
  return wanted;
}

/** The text as `read` gives it, so that line numbers agree. The index holds that only for notes. */
function textOf(view: View, { path, size, text }: Entry): string {
  if (extensionOf(path) === 'md') return text;
  if (size > LIMITS.noteBytes || !(isNote(path) || isPlainText(path))) return '';
  try {
    return view.open(path).text ?? '';
  } catch (error) {
    // One file that has just gone, or cannot be read, does not spoil the answer about the others.
    if (error instanceof GateError) return '';
    throw error;
  }
}

function* linesOf(text: string): Generator<string> {
  const lineBreak = /\r\n?|\n/g;
  for (let start = 0; start < text.length;) {
    const found = lineBreak.exec(text);
    yield text.slice(start, found?.index);
    start = found ? lineBreak.lastIndex : text.length;
  }
}

function around(line: string, index: number): string {
  const start = Math.max(0, Math.min(index - SHOWN_CHARACTERS / 5, line.length - SHOWN_CHARACTERS));
  return line.slice(start, start + SHOWN_CHARACTERS).replace(/^\p{Cs}|\p{Cs}$/gu, '');
}

/** A cursor names the next visible match, so a later page neither searches the earlier files again nor shifts. */
function cursorAt(path: string, line: number): string {
  return Buffer.from(`${line}:${path}`).toString('base64url');
}

function positionOf(cursor: string | undefined): Position {
  if (!cursor) return { path: '', line: 1 };
  const [, line, path] = /^(\d{1,9}):(.+)$/s.exec(Buffer.from(cursor, 'base64url').toString()) ?? [];
  if (!path) throw invalidArgument('cursor must be the next_cursor of an earlier reply.');
  return { path, line: Number(line) };
}
