import { BlockState } from '../../src/markdown/block-state';
import { TaskSettings } from '../../src/markdown/tasks/settings';
import { Budget } from '../../src/query/budget';
import { renderTasks } from '../../src/query/tasks/block';
import { TaskRow } from '../../src/query/tasks/rows';
import { longestStretch, stretchesOf } from '../support/pauses';
import { note, NOW, vaultOf } from './support';

afterEach(() => jest.restoreAllMocks());

async function manyNotes() {
  const vault = vaultOf(
    Object.fromEntries(Array.from({ length: 3000 }, (_, at) => [`f/${at}.md`, note({ 'a-b': at })])),
  );
  await vault.reader.ready;
  return vault;
}

test('finding out what blocks a task pauses, however many filters ask', async () => {
  const { reader } = vaultOf({ 'a.md': '- [ ] a 🆔 x\n' + '- [ ] b ⛔ x\n'.repeat(3000) });
  await reader.ready;
  const environment = { files: reader.files(), settings: new TaskSettings(), now: NOW, budget: new Budget(1) };
  const work = async () => {
    const { markdown } = await renderTasks('is blocking\nis not blocked', reader.get('a.md'), environment);
    expect(markdown).toMatch(/^- \[ \] a .*\n\n1 task$/);
  };
  expect(Math.max(...(await stretchesOf(work, jest.spyOn(TaskRow.prototype, 'values', 'get'))))).toBeLessThan(1000);
});

test('looking for a property that no note has pauses', async () => {
  const vault = await manyNotes();
  const stretches = await stretchesOf(() => vault.query({ filter: 'absent' }), jest.spyOn(Object, 'hasOwn'));
  expect(Math.max(...stretches)).toBeLessThan(1000);
});

test('FROM tells a folder from a note without a pass over the files', async () => {
  const vault = await manyNotes();
  await vault.dataview('LIST');
  const work = async () => expect((await vault.dataview('LIST FROM "f/7" OR "g" OR "e"')).total).toBe(1);
  expect(Math.max(...(await stretchesOf(work, jest.spyOn(String.prototype, 'startsWith'))))).toBeLessThan(1000);
});

test.each(['this.file.lists', '[[long]].file.tasks', 'next.file.lists'])(
  '%s parses a long note that is not a row with pauses',
  async (list) => {
    const vault = vaultOf({ 'a.md': note({ next: '[[long]]' }), 'long.md': '- [ ] an item\n'.repeat(30_000) });
    const run = (expression) => vault.dataview(`LIST WITHOUT ID length(${expression}) FROM "a"`, { self: 'long.md' });
    await run('file.lists');
    const usual = await stretchesOf(() => run('file.lists'));
    const stretches = await stretchesOf(async () => expect((await run(list)).rows).toEqual([[30_000]]));
    expect(stretches.length).toBeGreaterThan(usual.length + 5);
  },
);

test('a long run of accents, which takes quadratic time to normalise, is broken up first', async () => {
  const marks = `a${'\u0316\u0301'.repeat(500)}`;
  const vault = vaultOf({ 'a.md': note({ title: marks }) });
  const normalize = jest.spyOn(String.prototype, 'normalize');
  await vault.base(`formulas: {${marks}: '"${marks}"'}\nviews: [{order: [${marks}], sort: [{property: title}]}]`);
  expect(normalize.mock.contexts.filter((text) => /[\u0316\u0301]{100}/.test(text))).toHaveLength(0);
});

test.each(['file', 'this', '[[long]].file'])('LIST %s parses a long note with pauses', async (expression) => {
  const vault = vaultOf({ 'long.md': '- an item of some length\n'.repeat(10_000) });
  const work = async () => expect((await vault.dataview(`LIST ${expression}`, { self: 'long.md' })).total).toBe(1);
  expect(await longestStretch(work, jest.spyOn(BlockState.prototype, 'push'))).toBeLessThan(20_000);
});

test('a query that reads one field of `file` parses no list', async () => {
  const vault = vaultOf({ 'long.md': '- an item of some length\n'.repeat(10_000) });
  const blocks = jest.spyOn(BlockState.prototype, 'push');
  await vault.dataview('TABLE file.name, this.file.size', { self: 'long.md' });
  expect(blocks).not.toHaveBeenCalled();
});

test.each([
  ['Bases', (vault) => vault.query({ filter: 'file.links.length == 10000' })],
  ['Bases, through a value,', (vault) => vault.query({ filter: '[file][0].links.length == 10000' })],
  ['Bases, in a method,', (vault) => vault.query({ filter: 'file.hasLink("absent") || file.name == "a"' })],
  ['Dataview', (vault) => vault.dataview('LIST WHERE length(file.outlinks) > 0')],
  ['FROM', (vault) => vault.dataview('LIST FROM "" AND !outgoing([[long]])')],
])("%s resolves a long note's links with pauses", async (_, run) => {
  const vault = vaultOf({ 'a.md': '', 'long.md': '[[a]] and more\n'.repeat(10_000) });
  const work = async () => expect((await run(vault)).total).toBe(1);
  expect(await longestStretch(work, jest.spyOn(vault.reader, 'resolve'))).toBeLessThan(1000);
});

test('a query that asks for no link resolves none', async () => {
  const vault = vaultOf({ 'long.md': '[[a]] and more\n'.repeat(10_000) });
  const resolve = jest.spyOn(vault.reader, 'resolve');
  await vault.query({ filter: 'file.size > 0' });
  await vault.dataview('TABLE file.size FROM ""');
  expect(resolve).not.toHaveBeenCalled();
});
