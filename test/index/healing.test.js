import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { LIMITS } from '../../src/base/limits';
import { patch, systemError } from '../disk/simulated';
import { tempFolder, writeFiles } from '../support/folders';
import { openGate } from '../support/gate';

const found = async (call, query = 'water') =>
  (await call('search', { query })).matches.map((result) => result.path).sort();
const warnings = (gate) => gate.catalogue.warnings().map(({ message }) => message);

async function until(holds) {
  while (!(await holds())) await sleep(20);
}

/** Makes `fs[name]` fail on paths that end in `end`, for as long as `fault.times` lasts. */
function failing(name, end, code, times = Infinity) {
  const fault = { times };
  patch(name, (real, file, ...rest) => {
    if (!String(file).endsWith(end) || fault.times-- <= 0) return real(file, ...rest);
    if (name === 'open') return rest.at(-1)(systemError(code));
    throw systemError(code);
  });
  return fault;
}

afterEach(() => jest.restoreAllMocks());

test("the index follows a vault's folder that is replaced, and goes on watching it", async () => {
  const home = tempFolder({
    'v/a.md': 'water',
    'v/b.md': 'water',
    'backup/a.md': 'water #private',
    'backup/c.md': 'water',
  });
  const root = path.join(home, 'v');
  const { gate, call } = openGate({ root, settings: { acl: { hideTags: ['private'] } } });
  expect(await found(call)).toEqual(['a.md', 'b.md']);
  fs.renameSync(root, `${root}.old`);
  expect([await found(call), warnings(gate)]).toEqual([[], [expect.stringContaining('it is missing')]]);
  expect((await call('write', { path: 'In/n.md', content: '' })).message).toContain('folder is missing');
  fs.cpSync(path.join(home, 'backup'), root, { recursive: true });
  expect([await found(call), warnings(gate)]).toEqual([['c.md'], []]);
  fs.renameSync(root, `${root}.older`);
  fs.renameSync(`${root}.old`, root);
  expect(await found(call)).toEqual(['a.md', 'b.md']);
  writeFiles(root, { 'd.md': 'water' });
  await until(async () => (await found(call)).includes('d.md'));
});

test('the owner is told of hard links, and the notes return when those go', async () => {
  const [root, copy] = [tempFolder({ 'a.md': 'water', 'b.md': 'water' }), tempFolder()];
  for (const name of ['a.md', 'b.md']) fs.linkSync(path.join(root, name), path.join(copy, name));
  const { gate, call } = openGate({ root });
  expect([await found(call), warnings(gate)]).toEqual([
    [],
    [expect.stringMatching(/"a.md" and other files.*hard link/)],
  ]);
  fs.rmSync(copy, { recursive: true });
  await until(async () => (await found(call)).length === 2);
  expect(warnings(gate)).toEqual([]);

  fs.linkSync(path.join(root, 'a.md'), path.join(tempFolder(), 'a.md'));
  expect(await call('read', { path: 'a.md' })).toMatchObject({ code: 'not_found' });
  expect([await found(call), warnings(gate)]).toEqual([['b.md'], [expect.stringContaining('"a.md" is not')]]);
});

test.each([
  ['openSync', 'a.md'],
  ['readdirSync', 'Sub'],
])('a passing error in %s keeps nothing out of the first answer', async (name, end) => {
  const root = tempFolder({ 'Sub/a.md': 'water' });
  failing(name, end, 'EBUSY', 2);
  expect(await found(openGate({ root }).call)).toEqual(['Sub/a.md']);
});

test.each([
  [['openSync', 'open'], 'a.md'],
  [['readdirSync'], 'Sub'],
])('what stays unreadable in %j is shown with cause and remedy, until it can be read', async (names, end) => {
  const root = tempFolder({ 'Sub/a.md': 'water' });
  const faults = names.map((name) => failing(name, end, 'EACCES'));
  const { gate, call } = openGate({ root });
  expect([await found(call), warnings(gate)]).toEqual([[], [expect.stringMatching(/Sub.*EACCES.*grant permission/)]]);
  for (const fault of faults) fault.times = 0;
  await until(async () => (await found(call)).length === 1);
  expect(warnings(gate)).toEqual([]);
});

test('the owner is told of notes that may link to a moved file and could not be read, and the agent is not', async () => {
  jest.replaceProperty(LIMITS, 'noteBytes', 100);
  const padding = 'x'.repeat(200);
  const root = tempFolder({
    'Old pond.md': '',
    'Other.md': '',
    'Long.md': `${padding}[a](old%20Pond.md)`,
    'Plain.md': padding,
  });
  const { gate, call } = openGate({ root });
  const messages = () => gate.review.notices().map(({ message }) => message);
  await call('move', { from: 'Other.md', to: 'Another.md' });
  expect(messages()).toEqual([]);

  writeFiles(root, { 'Linked.md': '[[Old pond]]', 'Locked.md': '[[Old pond]]' });
  fs.linkSync(path.join(root, 'Linked.md'), path.join(tempFolder(), 'copy.md'));
  for (const name of ['openSync', 'open']) failing(name, 'Locked.md', 'EACCES');
  await gate.catalogue.refresh('');
  const reply = await call('move', { from: 'Old pond.md', to: 'Lake.md' });
  expect(JSON.stringify(reply)).toMatch(/^(?!.*(Linked|Locked)).*"change"/);
  expect(messages()).toEqual([
    expect.stringMatching(/"Old pond.md" to "Lake.md".*"Linked.md", "Locked.md", "Long.md"\./),
  ]);
});
