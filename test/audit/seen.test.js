import fs from 'node:fs';
import { LIMITS } from '../../src/base/limits';
import { afiRead } from '../../src/tools/afi/files';
import { afiSearch } from '../../src/tools/afi/search';
import { readResource } from '../../src/tools/mcp/resources';
import { tokenFor } from '../server/support';
import { tempFolder } from '../support/folders';
import { openGate } from '../support/gate';

const files = {
  'Plan.md': '---\nstatus: open\nsource: a private remark\n---\n# Goals\nlantern\n![[Part]]\n- [ ] mow\n',
  'Part.md': 'lantern oil\n',
  'Other.md': 'unrelated\n',
  'Ref/Policy.md': 'rules\n',
  'Private/Diary.md': 'lantern\n',
};
const acl = { readPaths: ['**', '!Private'], writePaths: ['*.md'] };

function open(scopes = ['*'], more = {}) {
  const opened = openGate({ files: { ...files, ...more }, settings: { acl, agents: [{ id: 'helper', scopes }] } });
  return { ...opened, last: async () => (await opened.gate.audit.entries()).at(-1) };
}

test.each([
  ['read', { path: 'Plan.md' }, ['Plan.md']],
  ['read', { path: 'Plan.md', expand_embeds: true }, ['Part.md', 'Plan.md']],
  ['read', { path: 'Plan.md', heading: 'Gaols' }, ['Plan.md']],
  ['read', { path: 'Private/Diary.md' }, []],
  ['stat', { path: 'Plan.md' }, ['Plan.md']],
  ['search', { query: 'lantern' }, ['Part.md', 'Plan.md']],
  ['query', { filter: 'status == "open"', columns: ['source'] }, ['Plan.md']],
  ['tasks', {}, ['Plan.md']],
  ['links', { path: 'Part.md' }, ['Plan.md']],
  ['links', { kind: 'orphans' }, []],
  ['facets', { property: 'status' }, ['Plan.md']],
  ['list', { recursive: true }, []],
  ['append', { path: 'Part.md', content: 'x' }, []],
  ['delete', { path: 'Part.md', dry_run: true }, ['Part.md']],
])('the log names the notes that %s %j shows, and none of their text', async (tool, args, seen) => {
  const { call, last } = open();
  await call(tool, args);
  const entry = await last();
  expect((entry.seen ?? []).toSorted()).toEqual(seen);
  expect(JSON.stringify(entry)).not.toMatch(/lantern|remark|mow/);
});

const BASE = `filters: formula.born > 0
formulas: { born: author.asFile().properties.born }
views: [{ type: table, name: Born, order: [formula.born] }]`;
const LINKED = {
  'Zoo.md': '---\nauthor: "[[Ann]]"\nprice: 3\n---\n',
  'Atlas.md': '---\nprice: 5\n---\n',
  'Ann.md': '---\nborn: 1950\n---\n#writer\n',
  'Born.base': BASE,
  'Dear.base': '{ filters: price > 0, views: [{ type: table, name: Dear, summaries: { price: Min } }] }',
  'Board.md': '![[Born.base]]\n',
  'Long 1.md': 'word '.repeat(1900),
  'Long 2.md': 'other '.repeat(1500),
  'Form.md': 'Dear\n',
};

test.each([
  ['query', { filter: 'price == 3', columns: ['author.asFile().properties.born'] }, ['Ann.md', 'Zoo.md']],
  ['query', { filter: 'price == 3', columns: ['author.asFile().tags'] }, ['Ann.md', 'Zoo.md']],
  ['query', { filter: 'author.asFile().properties.born > 0', sort: ['price'] }, ['Zoo.md']],
  ['query', { filter: 'price == 3', this: 'Ann.md', columns: ['this.born'] }, ['Ann.md', 'Zoo.md']],
  [
    'query',
    { filter: 'price == 3', this: 'Ann.md', columns: ['this.born'], sort: ['this.born'] },
    ['Ann.md', 'Zoo.md'],
  ],
  ['query', { base: 'Born.base' }, ['Ann.md', 'Born.base', 'Zoo.md']],
  ['query', { base: 'Dear.base', limit: 1 }, ['Atlas.md', 'Dear.base', 'Zoo.md']],
  ['query', { dataview: 'TABLE author.born WHERE price = 3' }, ['Ann.md', 'Zoo.md']],
  ['read', { path: 'Board.md', render: true }, ['Ann.md', 'Board.md', 'Born.base', 'Zoo.md']],
  ['read', { paths: ['Long 1.md', 'Long 2.md'] }, ['Long 1.md']],
  ['write', { path: 'Letter.md', template: 'Form.md', dry_run: true }, ['Form.md']],
  ['move', { from: 'Atlas.md', to: 'Zoo.md', merge: true }, ['Atlas.md']],
  ['set_task', { path: 'Plan.md', line: 8, status: 'done' }, ['Plan.md']],
  ['set_task', { path: 'Plan.md', line: 8, status: 'done', if_text: 'rake' }, ['Plan.md']],
])('the log names every note that %s %j takes a value from, and no other', async (tool, args, seen) => {
  const { call, last } = open(['*'], LINKED);
  await call(tool, args);
  expect(((await last()).seen ?? []).toSorted()).toEqual(seen);
});

test.each([afiRead, readResource])('the log names the note that $name gives', async (operation) => {
  const { gate, last } = open();
  await gate.dispatch(gate.localCaller('helper'), operation, { path: 'Part.md' });
  expect((await last()).seen).toEqual(['Part.md']);
});

test('past the cap, the log counts the notes', async () => {
  const many = Array.from({ length: LIMITS.loggedNotes + 7 }, (_, i) => [`N${i}.md`, 'quince']);
  const { gate, last } = open(['*'], Object.fromEntries(many));
  await gate.dispatch(gate.localCaller('helper'), afiSearch, { query: 'quince', limit: 500 });
  const { seen, moreSeen } = await last();
  expect([seen.length, moreSeen]).toEqual([LIMITS.loggedNotes, 7]);
});

const appendTo = (path) => ({ tool: 'append', arguments: { path, content: 'x' } });

test.each([
  [['*'], 'move', { from: 'Part.md', to: 'Ref/Part.md' }, 'Ref/Part.md', /writePaths/],
  [['*'], 'batch', { operations: [appendTo('Part.md'), appendTo('Ref/Policy.md')] }, 'Ref/Policy.md', /writePaths/],
  [['*'], 'batch', { operations: [appendTo('Part.md'), appendTo('../x.md')] }, '../x.md', /^$/],
  [
    ['read', 'write', 'bulk'],
    'batch',
    { operations: [appendTo('Part.md'), { tool: 'delete', arguments: { path: 'Other.md' } }] },
    'Other.md',
    /delete:notes/,
  ],
  [
    ['*'],
    'batch',
    { operations: [appendTo('Part.md'), { tool: 'append', arguments: '{"path":"Other.md"}' }] },
    'Other.md',
    /^$/,
  ],
  [['*'], 'move', { from: 'Part.md', to: 'New.md', if_revision: 'old' }, 'Part.md', /^$/],
  [['read:notes'], 'write', { path: 'New.md', content: 'x' }, 'New.md', /lacks the scope write:notes/],
])('a refusal under %j of %s %j names its path and reason', async (scopes, tool, args, path, reason) => {
  const { call, last } = open(scopes);
  await call(tool, args);
  const entry = await last();
  expect([entry.agent, entry.path]).toEqual(['helper', path]);
  expect(entry.reason ?? '').toMatch(reason);
});

test('a revoked token is logged under its agent, with the reason', async () => {
  const { gate, last } = open();
  const token = await tokenFor(gate);
  gate.tokens.revoke(gate.tokens.list()[0].id);
  await expect(gate.authenticate(token)).rejects.toMatchObject({ code: 'unauthorized' });
  expect(await last()).toMatchObject({ agent: 'helper', reason: expect.stringContaining('revoked') });
  expect(JSON.stringify(await last())).not.toContain(token.split('.')[2]);
});

test('the reads in a version 1 log count as seen', async () => {
  const stateDir = tempFolder({
    'audit/audit-000001.jsonl': fs.readFileSync(require.resolve('../fixtures/v1/audit.jsonl')),
  });
  const { notes } = await openGate({ stateDir }).gate.review.notesSeen({});
  expect(notes).toMatchObject([{ agent: 'a', path: 'Secret.md', reads: 1 }]);
});
