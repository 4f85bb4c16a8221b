import * as z from 'zod';
import { compileGlob } from '../base/glob';
import { Pacer } from '../base/pace';
import { nameOf } from '../base/paths';
import type { Child } from '../index/visible-index';
import { isoTime, timeArgument } from './arguments';
import { page, pagingArguments } from './paging';
import { defineTool } from './tool';

export const list = defineTool({
  name: 'list',
  shows: 'names',
  description: 'List a folder, or the root.',
  scopes: ['read:notes'],
  input: z.object({
    path: z.string().optional(),
    glob: z.string().optional().describe('Such as *.md or **/2031-*'),
    recursive: z.boolean().optional(),
    depth: z.int().min(1).optional(),
    sort: z.enum(['path', 'modified', 'size']).optional().describe('modified, size: all files below, greatest first'),
    modified_since: timeArgument('ISO date or time').optional(),
    ...pagingArguments,
  }),
  async run(view, args) {
    const { glob, sort = 'path', modified_since: since } = args;
    const folder = view.path(args.path ?? '');
    const detailed = sort !== 'path' || since !== undefined;
    const deep = args.recursive ?? (detailed || (glob !== undefined && /\/|\*\*/.test(glob)));
    const pacer = new Pacer();
    let children = await view.children(folder, args.depth ?? (deep ? Infinity : 1));
    if (pacer.due()) await pacer.pause();
    if (glob) children = await matching(children, glob, folder, pacer);
    if (detailed) children = children.filter(({ entry }) => entry && entry.mtime >= (since ?? -Infinity));
    const key = sort === 'size' ? 'size' : 'mtime';
    if (pacer.due()) await pacer.pause();
    if (sort !== 'path') children.sort((a, b) => (b.entry?.[key] ?? 0) - (a.entry?.[key] ?? 0));
    const { rows, next_cursor } = page(children, args, ({ path, entry }) =>
      entry && detailed
        ? { path, type: 'file', size: entry.size, mtime: isoTime(entry.mtime) }
        : { path, type: entry ? 'file' : 'directory' },
    );
    return { json: { entries: rows, total: children.length, next_cursor } };
  },
});

/** A glob without a slash is about names; one with a slash, about paths from the folder or from the root. */
async function matching(children: Child[], glob: string, folder: string, pacer: Pacer): Promise<Child[]> {
  const matches = compileGlob(glob);
  const kept: Child[] = [];
  for (const child of children) {
    const { path } = child;
    const hit = glob.includes('/')
      ? matches(path) || (folder !== '' && matches(path.slice(folder.length + 1)))
      : matches(nameOf(path));
    if (hit) kept.push(child);
    if (pacer.due()) await pacer.pause();
  }
  return kept;
}
