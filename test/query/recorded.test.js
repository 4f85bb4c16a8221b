import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { describeRealVaults, recorded, tempFolder } from '../support/folders';

const CLI = path.resolve(__dirname, '../../dist/cli.js');

/** The replies of the built command line, which runs in the time zone that the answers were recorded in. */
function replies(files, zone, calls) {
  const tier = { perMinute: 1e6, burst: 1e6 };
  const settings = { stateDir: 'state', rateLimits: { read: tier }, vaults: [{ id: 'v', path: tempFolder(files) }] };
  const config = path.join(tempFolder({ 'config.json': JSON.stringify(settings) }), 'config.json');
  const params = { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'test', version: '1' } };
  const messages = [
    { id: -1, method: 'initialize', params },
    { method: 'notifications/initialized' },
    ...calls.map((args, id) => ({ id, method: 'tools/call', params: { name: 'query', arguments: args } })),
  ];
  const input = messages.map((message) => `${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`).join('');
  const options = { input, env: { ...process.env, TZ: zone, LC_ALL: 'en_US.UTF-8' }, encoding: 'utf8', stdio: 'pipe' };
  const lines = execFileSync(process.execPath, [CLI, 'stdio', '--config', config], options).trim().split('\n');
  const byId = new Map(lines.map((line) => JSON.parse(line)).map(({ id, result }) => [id, result]));
  return calls.map((_, id) => JSON.parse(byId.get(id).content[0].text));
}

describeRealVaults('recorded answers', () => {
  test("all of Dataview's", () => {
    const { files, cases } = recorded('dataview');
    const answers = replies(
      files,
      'UTC',
      cases.map((each) => ({ dataview: each.query, this: each.this })),
    );
    expect(cases).toHaveLength(80);
    cases.forEach(({ query, headers, rows }, at) => {
      const given = query.startsWith('TASK') ? answers[at].rows?.map((row) => row.slice(0, 2)) : answers[at].rows;
      expect({ query, headers: answers[at].headers, rows: given }).toEqual({ query, headers, rows });
    });
  });

  test("all of Obsidian's for Bases, but those that docs/bases.md explains", () => {
    const { files, cases, timezone, base, this: self } = recorded('bases');
    const calls = cases.map(({ expression }) => ({ base, this: self, filter: 'file == this', columns: [expression] }));
    const values = replies(files, timezone, calls).map(({ rows }) => Object.values(rows[0])[1]);
    const differing = cases.filter(({ expected }, at) => JSON.stringify(expected) !== JSON.stringify(values[at]));
    expect(cases).toHaveLength(268);
    expect(differing.map(({ expression }) => expression)).toEqual([
      'date("2026-06-11") - date("2026-06-10")',
      '{"a": 1, "b": 2}.keys()',
      '{"a": 1, "b": 2}.values()',
      '{"a": 1}.isEmpty()',
      'frontWiki',
      'file.links[0]',
      'file.backlinks.map(value.toString())',
    ]);
  });
});
