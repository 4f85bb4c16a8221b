import * as z from 'zod';
import { shortText } from './arguments';
import { offsetOf, page, pagingArguments } from './paging';
import { defineTool } from './tool';

const DEFAULT_MATCHES = 10;
const MOST_MATCHES = 100;

export const search = defineTool({
  name: 'search',
  description:
    'Ranked search of note text and file names: one match per file, best first, with its line. ' +
    'Plain words or a question work; partial or near matches come with a notice.',
  scopes: ['read:notes'],
  input: z.object({
    query: shortText.describe(
      'Obsidian syntax: "phrase", OR, -not, (a b), /regex/, file:, path:, tag:, content:, line:, block:, ' +
        'section:, task:, task-todo:, task-done:, match-case:, [property:value], [n:>5]',
    ),
    path: z.string().optional().describe('Folder to search in'),
    ...pagingArguments,
  }),
  async run(view, { query, path = '', limit = DEFAULT_MATCHES, cursor }) {
    const first = offsetOf(cursor);
    const results = await view.search(query, view.path(path));
    const matches = await results.matches(first, Math.min(limit, MOST_MATCHES));
    const { total, notice } = results;
    const ranked = { length: total, at: (rank: number) => matches[rank - first] };
    const { rows, ...more } = page(ranked, { limit: matches.length, cursor }, (match) => match);
    return { json: { ...(notice && { notice }), matches: rows, total, ...more } };
  },
});
