import * as z from 'zod';
import { changeArguments, defineChange } from './change-tool';

export const undo = defineChange({
  name: 'undo',
  description: 'Take back one of your own changes. Later edits are kept, or the undo is refused.',
  scopes: ['write:notes'],
  input: z.object({ change: z.string().describe('The id from its reply, or from history'), ...changeArguments }),
  async stage(edits, args) {
    const path = await edits.undo(args.change, args.if_revision);
    return { path, revision: edits.revision(path), undone: args.change, files: edits.fileCount };
  },
});
