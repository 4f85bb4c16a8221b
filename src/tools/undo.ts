import * as z from 'zod';
import { invalidArgument } from '../base/errors';
import { refuseArguments, timeArgument } from './arguments';
import { changeArguments, defineChange } from './change-tool';
import { firstFew } from './many-notes';

export const undo = defineChange({
  name: 'undo',
  description: 'Take back one of your changes, or all since a time. Later edits are kept, or the undo is refused.',
  scopes: ['write:notes'],
  input: z.object({
    change: z.string().optional().describe('Its id'),
    since: timeArgument('ISO time').optional(),
    ...changeArguments,
  }),
  async stage(edits, args) {
    if (args.since !== undefined) {
      refuseArguments(args, ['change', 'if_revision'], 'does not go with since.');
      const ids = await edits.undoSince(args.since);
      const notice = ids.length === 0 ? 'None of your changes since then still stands.' : undefined;
      return { undone: firstFew(ids) ?? [], changes: ids.length, files: edits.fileCount, notice };
    }
    if (args.change === undefined) throw invalidArgument('Give change, or since.');
    const path = await edits.undo(args.change, args.if_revision);
    return { path, revision: edits.revision(path), undone: args.change, files: edits.fileCount };
  },
});
