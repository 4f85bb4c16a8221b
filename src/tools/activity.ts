import * as z from 'zod';
import { isoTime } from './arguments';
import { offsetOf, page, pagingArguments } from './paging';
import { defineTool } from './tool';

export const activity = defineTool({
  name: 'activity',
  shows: 'names',
  description: "The audit log: every agent's calls, newest first.",
  scopes: ['admin:audit'],
  input: z.object({ agent: z.string().optional(), path: z.string().optional(), ...pagingArguments }),
  async run(view, args) {
    const calls = await view.past.calls(view.path(args.path ?? ''), args.agent);
    // The cursor counts from the oldest entry, so that new calls do not shift later pages.
    const skipped = args.cursor ? Math.max(0, calls.length - offsetOf(args.cursor)) : 0;
    const { rows, next_cursor } = page(
      calls,
      { limit: args.limit, cursor: String(skipped) },
      ({ time, agent, operation, path, code, bytes, seen, repeats }) => ({
        time: isoTime(time),
        agent,
        operation,
        path,
        code,
        bytes,
        seen: seen?.length ? seen : undefined,
        repeats,
      }),
    );
    return { json: { entries: rows, next_cursor: next_cursor && String(calls.length - Number(next_cursor)) } };
  },
});
