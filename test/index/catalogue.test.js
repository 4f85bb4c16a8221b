import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { CROWD, LinkResolver } from '../../src/index/resolve';
import { until } from '../server/support';
import { change, notePath, noteText, vaultFiles } from '../support/changes';
import { writeFiles } from '../support/folders';
import { openGate } from '../support/gate';

const resolveLink = (find, target, from) => new LinkResolver(find).resolve(target, from);

const QUESTIONS = [
  ['list', { recursive: true }],
  ...['plum', 'tide OR pear', 'plim', 'a', 'tag:tag'].map((query) => ['search', { query }]),
  ...['incoming', 'unresolved', 'orphans'].map((kind) => ['links', { kind, path: '' }]),
  ['facets', {}],
  ['tasks', {}],
];
const answers = async ({ call }) =>
  JSON.stringify(await Promise.all(QUESTIONS.map(([tool, args]) => call(tool, args))));

const anywhere = fc.oneof(notePath, fc.constantFrom('x', 'z', 'x/y', 'w'));
const outside = fc.oneof(
  fc.record({ write: notePath, text: noteText }),
  fc.record({ remove: anywhere }),
  fc.record({ rename: anywhere, to: anywhere }),
);

function changeOutside(root, { write, text, remove, rename, to }) {
  try {
    if (write) writeFiles(root, { [write]: text });
    else if (remove) fs.rmSync(path.join(root, remove), { recursive: true });
    else fs.renameSync(path.join(root, rename), path.join(root, to));
  } catch {
    // The source is missing or the target is in the way, so nothing changed.
  }
}

test('after any changes, inside or outside, the index answers as a fresh one does', async () => {
  const steps = fc.array(fc.oneof(change, outside), { minLength: 10, maxLength: 40 });
  const property = fc.asyncProperty(vaultFiles, steps, async (files, sequence) => {
    const live = openGate({ files });
    await answers(live);
    for (const step of sequence) {
      if (step.tool) await live.call(step.tool, step.arguments);
      else changeOutside(live.root, step);
    }
    const fresh = openGate({ root: live.root });
    const expected = await answers(fresh);
    // Only the watcher tells the live index of outside changes, so it is given a while.
    const patience = Date.now() + 5000;
    await until(async () => (await answers(live)) === expected || Date.now() > patience);
    expect(await answers(live)).toBe(expected);
    await Promise.all([live.gate.close(), fresh.gate.close()]);
  });
  await fc.assert(property, { numRuns: 40, endOnFailure: true });
}, 240_000);

test('a renamed folder is still watched', async () => {
  const { call, root } = openGate({ files: { 'a/b/n.md': '' } });
  await call('list');
  fs.renameSync(path.join(root, 'a'), path.join(root, 'z'));
  await until(async () => (await call('list')).entries[0]?.path === 'z');
  writeFiles(root, { 'z/b/n.md': 'zebra' });
  await until(async () => (await call('search', { query: 'zebra' })).total > 0);
  expect((await call('search', { query: 'zebra' })).matches).toMatchObject([{ path: 'z/b/n.md' }]);
});

test('ids and link names are given back as files come and go', async () => {
  const { gate, root } = openGate({ files: { 'a.md': '' } });
  for (let round = 0; round < 200; round++) {
    writeFiles(root, { [`n${round}.md`]: `[[target ${round}]]` });
    await gate.catalogue.refresh(`n${round}.md`);
    fs.rmSync(path.join(root, `n${round}.md`));
    await gate.catalogue.refresh(`n${round}.md`);
  }
  const { byId, links } = gate.catalogue.tables;
  expect([byId.length, links.links.size, links.files.size]).toEqual([2, 0, 1]);
});

test.each([
  ['n', 'x/from.md', ['x/n.md', 'n.md'], 'n.md'],
  ['n', 'x/from.md', ['y/n.md', 'x/deep/n.md'], 'x/deep/n.md'],
  ['N', 'from.md', ['long/n.md', 'y/n.md'], 'y/n.md'],
  ['./n', 'x/from.md', ['x/n.md', 'n.md'], 'x/n.md'],
  ['../n.md', 'x/y/from.md', ['x/n.md', 'n.md'], 'x/n.md'],
  ['/n', 'from.md', ['x/n.md'], undefined],
  ['y/n', 'from.md', ['toy/n.md'], undefined],
  ['n.png', 'from.md', ['n.png.md', 'x/n.png'], 'x/n.png'],
  ['v1.2', 'from.md', ['v1.2.md'], 'v1.2.md'],
])('[[%s]] in %s among %j leads to %s', (target, from, paths, expected) => {
  expect(resolveLink(() => paths, target, from)).toBe(expected);
});

test('a link resolves among a crowd of namesakes as it does among few', () => {
  const folder = fc.array(fc.constantFrom('x/', 'y/', 'X/', 'long/'), { maxLength: 3 }).map((parts) => parts.join(''));
  const file = fc.tuple(folder, fc.constantFrom('n.md', 'N.md')).map((parts) => parts.join(''));
  const target = fc
    .tuple(fc.constantFrom('', '', '/', './', '../'), folder, fc.constantFrom('n', 'N.md'))
    .map((parts) => parts.join(''));
  const bystanders = Array.from({ length: CROWD }, (_, i) => `other ${i}/n`);
  fc.assert(
    fc.property(fc.uniqueArray(file, { maxLength: CROWD }), target, file, (paths, link, from) => {
      expect(resolveLink(() => [...paths, ...bystanders], link, from)).toBe(resolveLink(() => paths, link, from));
    }),
    { numRuns: 2000 },
  );
});
