import * as z from 'zod';
import { invalidArgument } from '../base/errors';
import { runPaced } from '../base/pace';
import { extensionOf, joinPath, nameOf } from '../base/paths';
import type { Staged } from '../changes/changes';
import type { Edits } from '../changes/edits';
import { holdsBase } from '../markdown/bases';
import { renameFolder } from '../markdown/rename';
import { occurrenceArgument, pathArgument, refuseArguments, shortText } from './arguments';
import { changeArguments, defineChange } from './change-tool';
import { hasExtension } from './extensions';
import { summaryOfLinks } from './many-notes';
import { mergeNotes, moveSection } from './move-text';

export const move = defineChange({
  name: 'move',
  description: 'Move or rename a file; links to it follow. Never overwrites. For a folder, use it inside batch.',
  scopes: ['write:notes', 'delete:notes'],
  keepsLinks: true,
  input: z.object({
    from: pathArgument,
    to: pathArgument.describe('The new path, or a folder ending in /'),
    merge: z.boolean().optional().describe('Add the note, with its properties, to the note at to'),
    heading: shortText.optional().describe('Move only this section, to the end of that note'),
    occurrence: occurrenceArgument,
    ...changeArguments,
  }),
  async stage(edits, args) {
    const { heading, merge, if_revision: revision } = args;
    if (heading === undefined) refuseArguments(args, ['occurrence'], 'goes with heading.');
    const movesText = merge || heading !== undefined;
    const from = movesText ? edits.filePath(args.from) : await edits.fileOrFolderPath(args.from);
    const target = movesText ? edits.filePath(args.to) : edits.path(args.to);
    const endsInSlash = /[\\/]$/.test(args.to);
    if (movesText) {
      const to = edits.revision(target) ? target : withExtensionOf(from, target);
      const isFolder = endsInSlash || (to !== target && (await edits.isFolder(target)));
      if (isFolder || to === from) throw invalidArgument('With merge or heading, to is the path of another note.');
      const transfer = { ...args, from, to };
      return heading === undefined ? mergeNotes(edits, transfer) : moveSection(edits, { ...transfer, heading });
    }
    const inside = joinPath(target, nameOf(from));
    const files = await edits.folderFiles(from, revision);
    if (files) return moveFolder(edits, from, endsInSlash ? inside : target, files);
    const named = withExtensionOf(from, target);
    const to = endsInSlash || (named !== target && (await edits.isFolder(target))) ? inside : named;
    const relinked = await edits.move(from, to, revision);
    return { path: to, revision: edits.revision(to), ...summaryOfLinks(relinked) };
  },
});

/** A note stays a note, and any other file keeps its type unless the new name gives one. */
function withExtensionOf(from: string, to: string): string {
  const extension = extensionOf(from);
  if (to === '' || extension === '' || extensionOf(to) === extension) return to;
  return extension === 'md' || !hasExtension(to) ? `${to}.${extension}` : to;
}

async function moveFolder(edits: Edits, from: string, to: string, files: string[]): Promise<Staged> {
  const { repaired, leftToOwner } = await edits.moveFolder(from, to, files);
  const bases = (await edits.bulk.files('')).filter(holdsBase);
  const { changed, left } = await edits.bulk.rewrite(bases, (text, path) =>
    runPaced(renameFolder(path, text, from, to)),
  );
  const links = summaryOfLinks({ repaired: [...new Set([...repaired, ...changed])], leftToOwner });
  return { path: to, files: files.length, ...links, left: left.length > 0 ? left : undefined };
}
