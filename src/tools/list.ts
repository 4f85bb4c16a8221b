import * as z from 'zod';
import { compileGlob } from '../base/glob';
import { filterInSteps, mapInSteps, runPaced, type Steps } from '../base/pace';
import { nameOf } from '../base/paths';
import { Ranking } from '../base/ranking';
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
    let children = await view.children(folder, args.depth ?? (deep ? Infinity : 1));
    if (glob) children = await runPaced(matching(children, glob, folder));
    const isRecent = ({ entry }: Child) => entry !== undefined && entry.mtime >= (since ?? -Infinity);
    if (detailed) children = await runPaced(filterInSteps(children, isRecent));
    if (sort !== 'path') children = await runPaced(greatestFirst(children, sort === 'size' ? 'size' : 'mtime'));
    const { rows, next_cursor } = page(children, args, ({ path, entry }) =>
      entry && detailed
        ? { path, type: 'file', size: entry.size, mtime: isoTime(entry.mtime) }
        : { path, type: entry ? 'file' : 'directory' },
    );
    return { json: { entries: rows, total: children.length, next_cursor } };
  },
});

/** A glob without a slash is about names; one with a slash, about paths from the folder or from the root. */
function* matching(children: Child[], glob: string, folder: string): Steps<Child[]> {
  const matches = compileGlob(glob);
  const kept: Child[] = [];
  for (const child of children) {
    const { path } = child;
    const hit = glob.includes('/')
      ? matches(path) || (folder !== '' && matches(path.slice(folder.length + 1)))
      : matches(nameOf(path));
    if (hit) kept.push(child);
    yield;
  }
  return kept;
}

/** Equal ones keep their order. */
function* greatestFirst(children: Child[], key: 'size' | 'mtime'): Steps<Child[]> {
  const keys = yield* mapInSteps(children, ({ entry }) => entry?.[key] ?? 0);
  const ranking = new Ranking(keys.length, (a, b) => ((keys[b] as number) - (keys[a] as number) || a - b) < 0);
  return (yield* ranking.first(keys.length)).map((at) => children[at] as Child);
}
