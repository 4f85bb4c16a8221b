import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { readFiles, tempFolder, writeFiles } from '../support/folders';
import { openGate } from '../support/gate';

const DAY = 86_400_000;
const ids = async (call) => (await call('history')).changes.map(({ change }) => change).reverse();
const write = async (call, name) =>
  (await call('write', { path: `${name}.md`, content: `${name} `.repeat(300) })).change;
const logOf = (stateDir) => path.join(stateDir, 'journal', '000001.log');
const sizeOf = (dir) => Object.values(readFiles(dir, 'latin1')).reduce((sum, text) => sum + text.length, 0);

/** A closed vault with the changes c1 to c4, and where each record ends. */
async function recorded() {
  const { gate, call, root, stateDir } = openGate();
  const ends = [];
  for (const name of ['a', 'b', 'c', 'd']) ends.push((await write(call, name), fs.statSync(logOf(stateDir)).size));
  await gate.close();
  return { root, stateDir, ends };
}

describe('damage', () => {
  test.each([
    ['the first 512 bytes zeroed', (bytes) => bytes.fill(0, 0, 512), ['c2', 'c3', 'c4']],
    ['the last 3 bytes cut', (bytes) => bytes.subarray(0, -3), ['c1', 'c2', 'c3']],
    ['a record of a newer version', (bytes) => bytes.fill('9', 3, 4), ['c2', 'c3', 'c4']],
    ['everything zeroed', (bytes) => bytes.fill(0), []],
  ])(
    'with %s, the bytes are kept and reported once, the rest is undoable, and no id comes again',
    async (_name, harm, left) => {
      const { root, stateDir } = await recorded();
      const damaged = harm(fs.readFileSync(logOf(stateDir)));
      fs.writeFileSync(logOf(stateDir), damaged);
      const { gate, call } = openGate({ root, stateDir });
      expect(await ids(call)).toEqual(left);
      expect(await write(call, 'e')).toBe('c5');
      for (const change of left) expect(await call('undo', { change })).toHaveProperty('change');
      const [notice, ...others] = gate.review.notices();
      expect([notice.message, others]).toEqual([expect.stringContaining('set aside'), []]);
      expect(damaged.includes(fs.readFileSync(notice.keptAs))).toBe(true);
      expect(fs.readFileSync(logOf(stateDir))).toEqual(damaged);
      gate.review.dismissNotice(notice.id);
      await gate.close();
      const again = openGate({ root, stateDir });
      expect([(await ids(again.call)).includes('c5'), again.gate.review.notices()]).toEqual([true, []]);
    },
  );

  test('damage anywhere costs only the records that it touches', async () => {
    const { root, stateDir, ends } = await recorded();
    const sound = fs.readFileSync(logOf(stateDir));
    const starts = [0, ...ends.slice(0, -1)];
    const place = fc.oneof(
      fc.nat(sound.length - 1),
      fc.tuple(fc.constantFrom(...starts), fc.nat(24)).map(([a, b]) => a + b),
    );
    const property = fc.asyncProperty(
      place,
      fc.constantFrom(1, 4, 700),
      fc.constantFrom(0, 255, 65),
      async (at, length, byte) => {
        const copy = tempFolder();
        fs.cpSync(stateDir, copy, { recursive: true });
        fs.writeFileSync(logOf(copy), Buffer.from(sound).fill(byte, at, Math.min(sound.length, at + length)));
        const { gate, call } = openGate({ root, stateDir: copy });
        const untouched = ends.flatMap((end, n) => (at >= end || at + length <= starts[n] ? [`c${n + 1}`] : []));
        const left = await ids(call);
        expect(left).toEqual(expect.arrayContaining(untouched));
        expect(gate.review.notices().length > 0).toBe(left.length < 4);
        await gate.close();
      },
    );
    await fc.assert(property, { numRuns: 30 });
    expect(Object.keys(readFiles(root))).toHaveLength(4);
  });

  test('damage while serving, and a damaged counter or notice, stop nothing', async () => {
    const { root, stateDir } = await recorded();
    writeFiles(stateDir, { 'journal/counters.json': '{"ver', 'journal/days.json': '\0', 'recovered/x.json': '' });
    const { gate, call } = openGate({ root, stateDir });
    expect(await write(call, 'e')).toBe('c5');
    fs.writeFileSync(logOf(stateDir), Buffer.alloc(100), { flag: 'r+' });
    expect(await ids(call)).toEqual(['c2', 'c3', 'c4', 'c5']);
    expect(gate.review.notices()).toHaveLength(2);
  });
});

test.each([65, 0xffffff41])('a status of %d, which no change can have, takes nothing back', async (status) => {
  const { root, stateDir, ends } = await recorded();
  const bytes = fs.readFileSync(logOf(stateDir));
  bytes.writeUInt32LE(status, ends[2] + 4);
  fs.writeFileSync(logOf(stateDir), bytes);
  const { call } = openGate({ root, stateDir });
  expect([await ids(call), Object.keys(readFiles(root)).length]).toEqual([['c1', 'c2', 'c3', 'c4'], 4]);
});

test('changes that are gone without a trace are reported once', async () => {
  const { root, stateDir, ends } = await recorded();
  fs.truncateSync(logOf(stateDir), ends[1]);
  const { gate, call } = openGate({ root, stateDir });
  expect(await write(call, 'e')).toBe('c5');
  const [notice, ...others] = gate.review.notices();
  expect([notice.message, others]).toEqual([expect.stringContaining('lacks changes c3 to c4 of "helper"'), []]);
  gate.review.dismissNotice(notice.id);
  await gate.close();
  const again = openGate({ root, stateDir });
  expect([await ids(again.call), again.gate.review.notices()]).toEqual([['c1', 'c2', 'c5'], []]);
});

test('the owner is told for as long as the journal cannot be opened', async () => {
  const { root, stateDir } = await recorded();
  const { openSync } = fs;
  const refusing = jest.spyOn(fs, 'openSync').mockImplementation((file, ...rest) => {
    if (file !== logOf(stateDir)) return openSync(file, ...rest);
    throw Object.assign(new Error('EACCES'), { code: 'EACCES', path: file });
  });
  const { gate, call } = openGate({ root, stateDir });
  const reply = await call('history').finally(() => refusing.mockRestore());
  expect(reply.message).toMatch(/EACCES.*needs to grant permission/);
  expect(gate.warnings()).toMatchObject([{ message: expect.stringMatching(/state folder.*EACCES.*grant/) }]);
  expect([await write(call, 'e'), gate.warnings()]).toEqual(['c5', []]);
});

test('a backup that is copied over the open journal file loses no change', async () => {
  const { gate, call, root, stateDir } = openGate();
  await write(call, 'a');
  const backup = fs.readFileSync(logOf(stateDir));
  for (const name of ['b', 'c']) {
    await write(call, name);
    fs.writeFileSync(logOf(stateDir), backup);
  }
  expect([await ids(call), gate.review.notices()]).toEqual([['c1', 'c2', 'c3'], []]);
  for (const change of ['c1', 'c2', 'c3']) await call('undo', { change });
  expect(readFiles(root)).toEqual({});
});

describe('a wrong clock', () => {
  test.each([365, 40, -3650])('that is %s days off for a while expires nothing', async (off) => {
    const start = 20_000 * DAY;
    let now = start;
    const first = openGate({ now: () => now });
    await write(first.call, 'a');
    for (const name of ['b', 'c']) {
      now = start + off * DAY + (name === 'c' ? 1.5 * DAY : 0);
      await write(first.call, name);
      await ids(first.call);
    }
    now = start + DAY;
    expect(await ids(first.call)).toEqual(['c1', 'c2', 'c3']);
    await first.gate.close();
    const { call, root } = openGate({ root: first.root, stateDir: first.stateDir, now: () => now });
    for (const change of ['c1', 'c2', 'c3']) await call('undo', { change });
    expect(readFiles(root)).toEqual({});
  });
});

test('a state folder that is restored while serving loses no change', async () => {
  const { gate, call, root, stateDir } = openGate();
  const backup = tempFolder();
  await write(call, 'a');
  fs.cpSync(stateDir, backup, { recursive: true });
  await write(call, 'b');
  for (const name of ['journal', 'lock']) {
    fs.rmSync(path.join(stateDir, name), { recursive: true });
    fs.cpSync(path.join(backup, name), path.join(stateDir, name), { recursive: true });
  }
  expect(await write(call, 'c')).toBe('c3');
  await gate.close();
  const restarted = openGate({ root, stateDir });
  for (const change of ['c1', 'c2', 'c3']) await restarted.call('undo', { change });
  expect(readFiles(root)).toEqual({});
});

describe('a long note', () => {
  const text = Array.from({ length: 20_000 }, (_, n) => `line ${n}\n`).join('');

  test('costs the journal only what changes, and is shown and undone as a short one is', async () => {
    const { gate, call, root, stateDir } = openGate({ files: { 'a.md': text } });
    await call('append', { path: 'a.md', content: 'the end\n' });
    await call('edit', { path: 'a.md', old_text: 'line 9000\n', new_text: 'nine thousand\n' });
    expect(sizeOf(path.join(stateDir, 'journal'))).toBeLessThan(text.length / 10);
    const [{ diff }] = await gate.review.diff({ agent: 'helper', id: 'c2' });
    expect(diff).toMatch(/^@@ -8998,7 \+8998,7 @@\n line 8997\n[^]*-line 9000\n\+nine thousand\n/);
    writeFiles(root, { 'a.md': `owner\n${readFiles(root)['a.md']}` });
    for (const change of ['c1', 'c2']) expect(await call('undo', { change })).toHaveProperty('change');
    expect(readFiles(root)['a.md'] === `owner\n${text}`).toBe(true);
  });

  test('is not restored to a version that a tag hides', async () => {
    const { call, configure } = openGate({ files: { 'a.md': text.replace('line 9000', '#private') } });
    await call('edit', { path: 'a.md', old_text: '#private', new_text: 'open' });
    configure({ acl: { hideTags: ['private'] } });
    expect(await call('undo', { change: 'c1' })).toMatchObject({ code: 'acl_denied' });
  });
});

test('the room that a drop box takes does not tell whether the name was taken', async () => {
  const settings = { agents: [{ id: 'helper', scopes: ['write:notes'] }] };
  const room = async (files) => {
    const { gate, call } = openGate({ files, settings });
    expect(await call('write', { path: 'In/box/a.md', content: 'x' })).toHaveProperty('change');
    return gate.journal.ledger.bytesOf('helper');
  };
  expect(await room({ 'In/box/a.md': 'taken' })).toBe(await room({}));
});
