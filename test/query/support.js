import { parseBase, planOf } from '../../src/query/bases/base-file';
import { EVERY_FILE, refine } from '../../src/query/bases/plan';
import { runQuery } from '../../src/query/bases/run';
import { pageOf, runDataview } from '../../src/query/dataview/run';
import { dataviewSettings } from '../../src/query/dataview/settings';
import { Tables } from '../../src/index/tables';
import { VisibleIndex } from '../../src/index/visible-index';

/** Tuesday 4 March 2031, 21:30:15.250, local time. */
export const NOW = new Date(2031, 2, 4, 21, 30, 15, 250).getTime();
const DAY = 86_400_000;

/** Queries over `{ path: text }`, held in a real index with no disk. */
export function vaultOf(files, { propertyTypes = {}, now = NOW } = {}) {
  const tables = new Tables();
  for (const [path, text] of Object.entries(files)) {
    const bytes = Buffer.from(text);
    tables.put({ path, bytes, size: bytes.length, mtime: NOW - 3 * DAY, ctime: NOW - 30 * DAY });
  }
  const reader = new VisibleIndex(tables, () => true);
  const run = async (plan, { self, ...paging }) => {
    await reader.ready;
    return runQuery(plan, { reader, now, propertyTypes }, { self: self && reader.get(self), ...paging });
  };
  const query = async ({ filter, columns, sort, ...rest } = {}) =>
    run(refine(EVERY_FILE, { filter, columns, sort }), rest);
  return {
    reader,
    query,
    base: async (yaml, { view, ...rest } = {}) => run(refine(planOf(parseBase(yaml, 'Test.base'), view), {}), rest),
    async dataview(source, { self, limit } = {}) {
      await reader.ready;
      const environment = { reader, now, propertyTypes, settings: dataviewSettings({}), bookmarks: () => () => false };
      const answer = await runDataview(source, environment, self && reader.get(self));
      const { headers, total } = answer;
      return { headers, rows: await pageOf(answer, 0, limit), total, warnings: answer.warnings };
    },
    paths: async (filter, rest) => pathsOf(await query({ filter, ...rest })),
    /** An expression's value for one file, which is also `this`; `{ warning }` when it fails there. */
    async value(expression, path = Object.keys(files)[0]) {
      const { rows, warnings } = await query({ filter: 'file == this', columns: [expression], self: path });
      return warnings ? { warning: warnings[0] } : Object.values(rows[0])[1];
    },
  };
}

export function pathsOf({ rows }) {
  return rows.map((row) => row.path);
}

/** A note with these properties. JSON is YAML too. */
export function note(properties, body = '') {
  const lines = Object.entries(properties).map(([key, value]) => `${key}: ${JSON.stringify(value)}\n`);
  return `---\n${lines.join('')}---\n${body}`;
}

export function refusal(code, text) {
  return { code, message: expect.stringContaining(text) };
}
