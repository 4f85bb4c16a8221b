import * as z from 'zod';
import type { Touch } from '../journal/change';
import { isoTime } from './arguments';
import { offsetOf, page, pagingArguments } from './paging';
import { defineTool } from './tool';

const SHOWN_FILES = 10;
/** More than a page can hold. */
const MOST_ROWS = 200;

export const history = defineTool({
  name: 'history',
  shows: 'names',
  description: 'Your own changes, newest first, with their ids for undo, and your proposals that wait for the owner.',
  scopes: ['read:notes'],
  input: z.object({ path: z.string().optional(), ...pagingArguments }),
  async run(view, args) {
    const path = view.path(args.path ?? '');
    const changes = await view.past.changes(path, offsetOf(args.cursor) + MOST_ROWS);
    const { rows, next_cursor } = page(changes, args, ({ id, time, tool, files, undone, undoes }) => ({
      change: id,
      time: isoTime(time),
      tool,
      ...summary(files),
      undone: undone || undefined,
      undoes: undoes?.id,
    }));
    const waiting = args.cursor ? [] : view.past.pending(path);
    const pending = waiting.map(({ id, time, tool, files }) => ({
      proposal: id,
      time: isoTime(time),
      tool,
      ...summary(files),
    }));
    return { json: { changes: rows, pending, next_cursor } };
  },
});

function summary(files: Touch[]): object {
  const more = files.length - SHOWN_FILES;
  return {
    path: files.length === 1 ? files[0]?.path : undefined,
    files: files.slice(0, SHOWN_FILES),
    more_files: more > 0 ? more : undefined,
  };
}
