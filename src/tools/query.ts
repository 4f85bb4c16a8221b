import * as z from 'zod';
import { invalidArgument } from '../base/errors';
import type { Entry } from '../index/entry';
import type { Reader } from '../index/visible-index';
import { locateView } from '../query/bases/locate';
import { EVERY_FILE, refine } from '../query/bases/plan';
import { runQuery } from '../query/bases/run';
import { pageOf, runDataview } from '../query/dataview/run';
import { isWikilink, parseLink, splitOnce } from '../query/link-text';
import type { View } from '../view/view';
import { refuseArguments } from './arguments';
import { offsetOf, pagingArguments } from './paging';
import { basesEnvironment, dataviewEnvironment } from './query-environment';
import { defineTool } from './tool';

/** A lone expression counts as a list of one. */
const expressions = z
  .preprocess((given) => (typeof given === 'string' ? [given] : given), z.array(z.string()))
  .optional();

export const query = defineTool({
  name: 'query',
  description:
    'Find files by property with Bases expressions, or run a saved base or Dataview query. ' +
    'E.g. filter: rating > 6 && genre.contains(link("Jazz")) && file.hasTag("a") && due < today() + "7d"',
  scopes: ['read:notes'],
  input: z.object({
    dataview: z.string().optional().describe('LIST, TABLE or TASK …'),
    base: z.string().optional().describe('A .base file, or a note embedding one'),
    view: z.string().optional(),
    this: z.string().optional().describe('A note path'),
    filter: z.string().optional(),
    columns: expressions.describe('E.g. ["rating","file.mtime"]'),
    sort: expressions.describe('E.g. ["rating DESC"]'),
    ...pagingArguments,
  }),
  async run(view, args) {
    if (args.dataview !== undefined) {
      refuseArguments(
        args,
        ['base', 'view', 'filter', 'columns', 'sort'],
        'belongs to Bases. Write it into the dataview query.',
      );
    }
    if (args.view && !args.base) throw invalidArgument('"view" names a view of a base. Pass "base" too.');
    const offset = offsetOf(args.cursor);
    const reader = await view.index();
    const base = args.base ? await findFile(view, reader, args.base) : undefined;
    const self = args.this ? (await findFile(view, reader, args.this)).entry : base?.entry;
    if (args.dataview !== undefined) return { json: await dataviewPage(view, args.dataview, self, offset, args.limit) };
    const located =
      base &&
      (await locateView(base.entry, args.view || base.subpath, reader, (path) => view.open(path).requireText()));

    const plan = refine(located?.plan ?? EVERY_FILE, args);
    const options = { self, offset, limit: args.limit, onShown: (path: string) => view.shown(path) };
    const { next, ...result } = await runQuery(plan, await basesEnvironment(view), options);
    const choice = located && located.views.length > 1 && offset === 0 && { view: located.view, views: located.views };
    return { json: { ...result, ...choice, ...(next !== undefined && { next_cursor: String(next) }) } };
  },
});

async function dataviewPage(
  view: View,
  source: string,
  self: Entry | undefined,
  offset: number,
  limit?: number,
): Promise<object> {
  const answer = await runDataview(source, await dataviewEnvironment(view), self);
  const rows = await pageOf(answer, offset, limit);
  for (const path of answer.shown) view.shown(path);
  const { headers, total, warnings } = answer;
  const next = offset + rows.length;
  return { headers, rows, total, warnings, next_cursor: next < total ? String(next) : undefined };
}

/** Takes a path, or a link as a note would write it, such as `Books.base#Author`. */
async function findFile(view: View, reader: Reader, written: string): Promise<{ entry: Entry; subpath?: string }> {
  const bare = written.replace(/^!(?=\[\[)/, '');
  const link = isWikilink(bare) ? parseLink(bare, '') : undefined;
  const [target, subpath] = link ? [link.target, link.subpath] : splitOnce(written, '#');
  const whole = subpath !== undefined && !link && reader.get(view.path(written));
  if (whole) return { entry: whole };
  const path = view.path(target);
  return { entry: reader.get(path) ?? reader.resolve(path, '') ?? (await view.file(path)).entry, subpath };
}
