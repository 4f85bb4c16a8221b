import * as z from 'zod';
import { pathArgument } from './arguments';
import { changeArguments, defineChange } from './change-tool';

export const deleteTool = defineChange({
  name: 'delete',
  description: "Move a file to the vault's trash. For a folder, use it inside batch.",
  scopes: ['delete:notes'],
  input: z.object({ path: pathArgument, ...changeArguments }),
  async stage(edits, args) {
    const path = await edits.fileOrFolderPath(args.path);
    const files = await edits.folderFiles(path, args.if_revision);
    if (files) await edits.removeFolder(path, files);
    else edits.remove(path, args.if_revision);
    return { path, files: files?.length };
  },
});
