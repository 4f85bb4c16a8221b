import * as z from 'zod';
import { invalidArgument } from '../base/errors';
import { Pacer } from '../base/pace';
import { isNote, linkKey } from '../base/paths';
import type { Backlink, Entry } from '../index/entry';
import type { Reader } from '../index/visible-index';
import { page, pagingArguments } from './paging';
import { defineTool } from './tool';

/** `to` is absent for a link that leads nowhere. */
type Edge = Backlink & { to?: string };

export const links = defineTool({
  name: 'links',
  description:
    'Backlinks (incoming, the default) or outgoing links of a file; or, in a folder or the whole vault, unresolved links or orphans (notes that nothing links to).',
  scopes: ['read:notes'],
  input: z.object({
    path: z.string().optional(),
    kind: z.enum(['incoming', 'outgoing', 'unresolved', 'orphans']).optional(),
    depth: z.int().min(1).optional().describe('Hops to follow, default 1'),
    ...pagingArguments,
  }),
  async run(view, { kind = 'incoming', depth = 1, ...args }) {
    if (args.path === undefined && (kind === 'incoming' || kind === 'outgoing')) {
      throw invalidArgument(`The argument path is required for ${kind} links.`);
    }
    const files = await view.filesIn(view.path(args.path ?? ''));
    const index = await view.index();
    if (kind === 'orphans') {
      const found = await orphans(index, files);
      const { rows, next_cursor } = page(found, args, ({ path }) => ({ source: path }));
      return { json: { links: rows, total: found.length, next_cursor } };
    }
    const edges = await walk(
      index,
      files,
      kind === 'incoming' ? incoming : outgoing,
      kind === 'unresolved' ? 1 : depth,
    );
    const shown = kind === 'unresolved' ? edges.filter(({ to }) => to === undefined) : edges;
    const { rows, next_cursor } = page(shown, args, ({ source, link, to }) => ({
      source: source.path,
      target: to ?? link.target,
      line: link.line,
      property: link.property,
      unresolved: to === undefined || undefined,
    }));
    return { json: { links: rows, total: shown.length, next_cursor } };
  },
});

function incoming(index: Reader, { path }: Entry): Edge[] {
  return index.backlinks(path).map(({ source, link }) => ({ source, link, to: path }));
}

function outgoing(index: Reader, source: Entry): Edge[] {
  const away = source.note.links.filter((link) => link.target !== '');
  return away.map((link) => ({ source, link, to: index.resolve(link.target, source.path)?.path }));
}

/** Breadth first, each file once. */
async function walk(index: Reader, start: Entry[], edgesOf: typeof incoming, depth: number): Promise<Edge[]> {
  const pacer = new Pacer();
  const visited = new Set(start.map(({ path }) => path));
  const edges: Edge[] = [];
  for (let level = start, hop = 1; level.length > 0; hop++) {
    const next: Entry[] = [];
    for (const file of level) {
      for (const edge of edgesOf(index, file)) {
        edges.push(edge);
        for (const path of hop < depth ? [edge.source.path, edge.to ?? file.path] : []) {
          const entry = visited.has(path) ? undefined : index.get(path);
          visited.add(path);
          if (entry) next.push(entry);
        }
      }
      if (pacer.due()) await pacer.pause();
    }
    level = next;
  }
  return edges;
}

async function orphans(index: Reader, files: Entry[]): Promise<Entry[]> {
  const pacer = new Pacer();
  const found: Entry[] = [];
  const [keys, linked] = [new Set<string>(), new Set<string>()];
  for (const file of files) {
    if (!isNote(file.path)) continue;
    const key = linkKey(file.path);
    if (!keys.has(key)) for (const path of index.linkedNamesakes(key)) linked.add(path);
    keys.add(key);
    if (!linked.has(file.path)) found.push(file);
    if (pacer.due()) await pacer.pause();
  }
  return found;
}
