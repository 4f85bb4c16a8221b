import * as z from 'zod';
import { invalidArgument } from '../base/errors';
import { LIMITS } from '../base/limits';
import type { Results } from '../search/results';
import { shortText } from './arguments';
import { offsetOf, page, pagingArguments } from './paging';
import { openNamed } from './read-names';
import { defineTool } from './tool';

const DEFAULT_MATCHES = 10;
const MOST_MATCHES = 100;
/** Matching lines of one file, and of each file when only `context` asks for them. */
const LINES_OF_ONE = 20;
const LINES_OF_EACH = 3;

const input = z.object({
  query: shortText
    .optional()
    .describe(
      'A question, words, or Obsidian syntax: "phrase", OR, -not, (a b), /regex/ (no lookaround), file:, path:, tag:, line:, ' +
        'section:, task-todo:, [property:value], [n:>5]',
    ),
  also: z.array(shortText).max(LIMITS.phrasings).optional().describe('Other phrasings, ranked together'),
  like: z.string().optional().describe('A note to find related ones for; query narrows them'),
  mode: z.enum(['auto', 'exact']).optional().describe('exact: every word must match'),
  path: z.string().optional().describe('Folder or file'),
  lines: z.int().min(0).optional().describe('Matching lines per file'),
  context: z.int().min(0).max(LIMITS.contextLines).optional().describe('Lines around each'),
  include_excluded: z.boolean().optional(),
  ...pagingArguments,
});

type SearchArguments = z.output<typeof input>;

export const search = defineTool({
  name: 'search',
  description: 'Ranked search of notes, PDFs, text files and names. Gives the best passage of each file.',
  scopes: ['read:notes'],
  input,
  async run(view, args) {
    if (args.lines === 0 && args.context) throw invalidArgument('context goes around matching lines, and lines is 0.');
    if (args.query === undefined && args.like === undefined) throw invalidArgument('Give a query, or a note as like.');
    const path = view.path(args.path ?? '');
    const like = args.like === undefined ? undefined : (await openNamed(view, args.like)).file.entry;
    const options = { also: args.also, exact: args.mode === 'exact', includeExcluded: args.include_excluded, like };
    const wanted = offsetOf(args.cursor) + matchesOnPage(args);
    const results = await view.search(args.query ?? '', path, { ...options, wanted });
    const isOneFile = path !== '' && args.lines !== 0 && (await view.index()).get(path) !== undefined;
    const { matches, next_cursor } = await (isOneFile ? pageOfLines : pageOfFiles)(results, args);
    const { total, notice } = results;
    return { json: { ...(notice && { notice }), matches, total, ...(next_cursor && { next_cursor }) } };
  },
});

function matchesOnPage({ limit = DEFAULT_MATCHES }: SearchArguments): number {
  return Math.min(limit, MOST_MATCHES);
}

async function pageOfFiles(results: Results, args: SearchArguments) {
  const { cursor, context, lines: count = context === undefined ? 0 : LINES_OF_EACH } = args;
  const first = offsetOf(cursor);
  const lines = { first: 0, count, context: context ?? 1, characters: LIMITS.pageCharacters };
  const matches = await results.matches(first, matchesOnPage(args), count > 0 ? lines : undefined);
  const ranked = { length: results.total, at: (rank: number) => matches[rank - first] };
  const { rows, next_cursor } = page(ranked, { limit: matches.length, cursor }, (match) => match);
  return { matches: rows, next_cursor };
}

/** Within one file, the limit and the cursor count its lines. */
async function pageOfLines(results: Results, { lines, limit, context = 1, cursor }: SearchArguments) {
  const first = offsetOf(cursor);
  const count = Math.min(lines ?? limit ?? LINES_OF_ONE, limit ?? Infinity);
  const matches = await results.matches(0, 1, { first, count, context, characters: LIMITS.pageCharacters });
  const next = first + (matches[0]?.lines?.length ?? 0);
  return { matches, next_cursor: next < (matches[0]?.total_lines ?? 0) ? String(next) : undefined };
}
