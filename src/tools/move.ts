import * as z from 'zod';
import { extensionOf, joinPath, nameOf } from '../base/paths';
import type { Relinked } from '../changes/relinker';
import { pathArgument } from './arguments';
import { changeArguments, defineChange } from './change-tool';

const NAMED_NOTES = 10;

export const move = defineChange({
  name: 'move',
  description: 'Move or rename a file and repair the links to it. Never overwrites. For a folder, use it inside batch.',
  scopes: ['write:notes', 'delete:notes'],
  input: z.object({
    from: pathArgument,
    to: pathArgument.describe('The new path, or a folder ending in /'),
    ...changeArguments,
  }),
  async stage(edits, args) {
    const from = edits.path(args.from);
    const target = edits.path(args.to);
    let to = /[\\/]$/.test(args.to) ? joinPath(target, nameOf(from)) : target;
    const files = await edits.folderFiles(from, args.if_revision);
    if (files) return { path: to, files: files.length, ...report(await edits.moveFolder(from, to, files)) };
    if (to !== '' && extensionOf(from) === 'md' && extensionOf(to) !== 'md') to += '.md';
    const relinked = await edits.move(from, to, args.if_revision);
    return { path: to, revision: edits.revision(to), ...report(relinked) };
  },
});

function report({ repaired, leftToOwner }: Relinked): object {
  const some = (paths: string[]): string[] | undefined => (paths.length > 0 ? paths.slice(0, NAMED_NOTES) : undefined);
  return { notes_relinked: repaired.length, relinked: some(repaired), links_left_to_owner: some(leftToOwner) };
}
