import * as z from 'zod';
import { LIMITS } from '../base/limits';
import type { Change, Touch } from '../journal/change';
import { isoTime } from './arguments';
import { offsetOf, page, pagingArguments } from './paging';
import { defineTool } from './tool';

const SHOWN_FILES = 10;

export const history = defineTool({
  name: 'history',
  shows: 'names',
  description: "Your own changes, newest first, with their ids for undo, and your proposals with the owner's answers.",
  scopes: ['read:notes'],
  input: z.object({ path: z.string().optional(), ...pagingArguments }),
  async run(view, { limit, cursor, ...args }) {
    const path = view.path(args.path ?? '');
    // A cursor holds a place in each of the two lists.
    const [changesAt = 0, answersAt = 0] = (cursor ?? '').split(/(?<=^\d+)\.(?=\d)/).map(offsetOf);
    let used = 0;
    // The first change that cannot be on the page tells that there are more, and no other is read.
    const isPastPage = (change: Change, position: number): boolean => {
      const isFull = used >= LIMITS.pageCharacters || position - changesAt === limit;
      if (position >= changesAt) used += JSON.stringify(rowOf(change)).length;
      return isFull;
    };
    const [all, answers] = [await view.past.changes(path, isPastPage), await view.past.answered(path)];
    const room = LIMITS.pageCharacters / (answers.length > answersAt && all.length > changesAt ? 2 : 1);
    const changes = page(all, { limit, cursor: String(changesAt) }, rowOf, room);
    const answered = page(
      answers,
      { limit, cursor: String(answersAt) },
      ({ id, accepted, change, reason, wasDependent, ...work }) => ({
        proposal: id,
        ...summary(work),
        outcome: accepted ? 'accepted' : 'rejected',
        change,
        reason,
        notice: wasDependent && 'It built on a proposal that was rejected.',
      }),
      room,
    );
    const pending = (cursor ? [] : await view.past.pending(path)).map(({ id, isLeftOut, ...work }) => ({
      proposal: id,
      ...summary(work),
      notice: isLeftOut ? 'It no longer applies, so your draft leaves it out.' : undefined,
    }));
    const places = [changesAt + changes.rows.length, answersAt + answered.rows.length];
    const next_cursor = (changes.next_cursor ?? answered.next_cursor) && places.join('.').replace(/\.0$/, '');
    const some = answered.rows.length > 0 ? answered.rows : undefined;
    return { json: { changes: changes.rows, pending, answered: some, next_cursor } };
  },
});

function rowOf({ id, undone, undoes, ...work }: Change): object {
  return { change: id, ...summary(work), undone: undone || undefined, undoes: undoes?.id };
}

function summary({ time, tool, files }: { time: number; tool: string; files: Touch[] }): object {
  const more = files.length - SHOWN_FILES;
  return {
    time: isoTime(time),
    tool,
    path: files.length === 1 ? files[0]?.path : undefined,
    files: files.slice(0, SHOWN_FILES),
    more_files: more > 0 ? more : undefined,
  };
}
