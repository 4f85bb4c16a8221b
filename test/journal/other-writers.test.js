import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { stateOfUpdate } from '../../src/journal/step-state';
import { writeAtomic } from '../../src/state/files';
import { LOCK_TIMES } from '../../src/state/lock';
import { patch, systemError } from '../disk/simulated';
import { childProgram } from '../state/children';
import { readFiles, tempFolder, writeFiles } from '../support/folders';
import { openGate } from '../support/gate';

/** Moves b.md, and stands still just before it rewrites the second link, until the file `wake` exists. */
const startSleeper = childProgram(`
  import fs from 'node:fs';
  import { Gate } from './src/gate/gate';
  import { vaultPolicy } from './src/policy/vault-policy';
  import { parseSettings } from './src/settings/parse';
  const place = JSON.parse(process.argv[2]);
  const policy = vaultPolicy(parseSettings('{}'));
  const gate = new Gate({ id: 'vault', name: 'Vault', ...place, loadPolicy: () => policy });
  const { writeSync } = fs;
  let links = 0;
  fs.writeSync = (fd, bytes, ...rest) => {
    if (String(bytes) === 'c]]\\n' && ++links === 2) {
      writeSync(1, 'asleep');
      while (!fs.existsSync(place.stateDir + '/wake')) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10);
    }
    return writeSync(fd, bytes, ...rest);
  };
  gate.call(gate.localCaller(), 'move', { from: 'b.md', to: 'c.md' }).then(({ json }) => (writeSync(1, json.message), gate.close()));
`);

afterEach(() => jest.restoreAllMocks());

const EDITS = [
  ['append', { content: 'agent\n' }, 'one\ntwo\n', 'agent\n'],
  ['edit', { old_text: 'one', new_text: 'the first' }, 'the first\ntwo\n', ''],
  ['edit', { old_text: 'one', new_text: '1' }, '1\ntwo\n', ''],
  ['edit', { old_text: 'one', new_text: 'uno' }, 'uno\ntwo\n', ''],
];

test.each(EDITS)(
  '%s %j keeps what another program appends before each of its writes',
  async (tool, args, start, own) => {
    const { call, root } = openGate({ files: { 'a.md': 'one\ntwo\n' } });
    await call('history');
    const outside = fs.openSync(path.join(root, 'a.md'), 'a');
    const { writeSync } = fs;
    const lines = [];
    patch('writeSync', (real, ...written) => {
      if (lines.length < 5) writeSync(outside, lines[lines.push(`outside ${lines.length}\n`) - 1]);
      return real(...written);
    });
    expect(await call(tool, { path: 'a.md', ...args })).toHaveProperty('change');
    fs.closeSync(outside);
    const text = readFiles(root)['a.md'];
    expect([text.includes(own), text.replace(own, '')]).toEqual([true, start + lines.join('')]);
  },
);

test('recovery tells a step from the lines that others appended around it', () => {
  const lines = (prefix) =>
    fc.array(fc.nat(99), { maxLength: 3 }).map((all) => all.map((n) => `${prefix}${n}\n`).join(''));
  const property = fc.property(lines('a'), lines('b'), lines('x'), lines('y'), (old, fresh, early, late) => {
    const judge = (...texts) => {
      const { is, restored } = stateOfUpdate(...texts.map((text) => Buffer.from(text)));
      return [is, restored?.toString()];
    };
    const [before, after] = [`old\n${old}`, `newer\n${fresh}`];
    const room = '\0'.repeat(Math.abs(after.length - before.length));
    const shorter = after.length < before.length ? after : before;
    expect(judge(before + early, before, after)).toEqual(['absent', undefined]);
    expect(judge(after + early, before, after)).toEqual(['made', before + early]);
    if (room) expect(judge(shorter + early + room + late, before, after)).toEqual(['torn', before + early + late]);
    expect(judge(before + early + after + late, before, before + after)).toEqual(['made', before + early + late]);
    expect(judge(`rewritten\n${early}`, before, after)).toEqual(['foreign', undefined]);
  });
  fc.assert(property);
});

describe('a process that loses the lock', () => {
  const files = { 'b.md': 'b\n', 'p.md': '[[b]]\n', 'q.md': '[[b]]\n' };
  const moved = { 'c.md': 'b\n', 'p.md': '[[c]]\n', 'q.md': '[[c]]\n' };

  /** Takes the lock away, as a successor that then died would, just before the `at`th write to a note or the journal. */
  function loseLockAt(at, stateDir) {
    const [lock, { renameSync }] = [path.join(stateDir, 'lock', 'lock'), fs];
    const counts = { writes: 0, afterwards: 0 };
    const opened = new Map();
    patch('openSync', (real, file, ...rest) => {
      const fd = real(file, ...rest);
      opened.set(fd, file);
      return fd;
    });
    for (const name of ['writeSync', 'renameSync']) {
      patch(name, (real, ...args) => {
        const file = opened.get(args[0]) ?? String(args[0]);
        if (file.startsWith(lock)) counts.hasRegained = counts.writes >= at;
        else if (!/(\.md|journal.\d+\.log)$/.test(file)) return real(...args);
        else if (++counts.writes === at) renameSync(path.join(lock, fs.readdirSync(lock)[0]), path.join(lock, 'free'));
        else if (counts.writes > at && !counts.hasRegained) counts.afterwards++;
        return real(...args);
      });
    }
    return counts;
  }

  test('changes nothing more, and its reply is true', async () => {
    const outcomes = new Set();
    for (let at = 1; at <= 5; at++) {
      const { gate, call, root, stateDir } = openGate({ files });
      await call('history');
      const counts = loseLockAt(at, stateDir);
      const reply = await call('move', { from: 'b.md', to: 'c.md' });
      jest.restoreAllMocks();
      outcomes.add(reply.code);
      expect([at, readFiles(root), counts.afterwards]).toEqual([at, reply.change ? moved : files, 0]);
      expect([(await call('history')).changes.length, gate.review.notices()]).toEqual([reply.change ? 1 : 0, []]);
    }
    expect(outcomes).toEqual(new Set(['conflict', undefined]));
  });

  test('in the middle of a write keeps others from that one file, until it wakes', async () => {
    const place = { root: tempFolder(files), stateDir: path.join(tempFolder(), 'state') };
    const { child, spoke, ended } = startSleeper(JSON.stringify(place));
    await spoke;
    jest.replaceProperty(LOCK_TIMES, 'silenceMs', 30);
    const { call, gate } = openGate(place);
    const edit = (note) => call('edit', { path: note, old_text: '[[b]]', new_text: 'mine' });
    expect(await edit('q.md')).toMatchObject({ code: 'conflict', message: expect.stringContaining('suspended') });
    expect(await call('move', { from: 'p.md', to: 'r.md' })).toMatchObject({ code: 'conflict' });
    expect(await edit('p.md')).toHaveProperty('change');
    const reply = once(child.stdout, 'data');
    writeFiles(place.stateDir, { wake: '' });
    expect([String(await reply), await ended]).toEqual([expect.stringContaining('took over'), 0]);
    expect([readFiles(place.root), gate.review.notices()]).toEqual([{ ...files, 'p.md': 'mine\n' }, []]);
    expect(await edit('q.md')).toHaveProperty('change');
  });
});

describe('a file that is held for a moment', () => {
  function failOnce(name, part, code = 'EBUSY', times = 1) {
    patch(name, (real, ...args) => {
      if (args.some((arg) => String(arg).includes(part)) && times-- > 0) throw systemError(code);
      return real(...args);
    });
  }

  test('is read after all, also where a tag hides', async () => {
    for (const settings of [{}, { acl: { hideTags: ['private'] } }]) {
      const { gate, call } = openGate({ files: { 'a.md': 'text' }, settings });
      await gate.catalogue.ready;
      failOnce('openSync', 'a.md', 'EPERM', 2);
      expect(await call('read', { path: 'a.md' })).toMatchObject({ text: 'text' });
    }
  });

  test('does not keep the lock from being released', async () => {
    const { call, stateDir } = openGate();
    await call('history');
    patch('renameSync', (real, from, to) => {
      if (!to.endsWith('free')) return real(from, to);
      jest.restoreAllMocks();
      throw systemError('EBUSY');
    });
    await call('write', { path: 'a.md', content: '' });
    expect(fs.readdirSync(path.join(stateDir, 'lock', 'lock'))).toEqual(['free']);
  });

  test('does not keep a state file from being saved', () => {
    const dir = tempFolder();
    failOnce('renameSync', 'data.json');
    writeAtomic(path.join(dir, 'data.json'), '{}');
    expect(readFiles(dir)).toEqual({ 'data.json': '{}' });
  });
});

test('a move that a read-only note stops names that note, and changes nothing', async () => {
  const files = { 'b.md': 'b\n', 'p.md': '[[b]]\n', 'Sub/q.md': '[[b]]\n' };
  const { call, root } = openGate({ files });
  patch('openSync', (real, file, flags, mode) => {
    if (file.endsWith('q.md') && flags & fs.constants.O_RDWR) throw systemError('EACCES');
    return real(file, flags, mode);
  });
  expect((await call('move', { from: 'b.md', to: 'Lake.md' })).message).toMatch(/"Sub\/q.md": permission was denied/);
  expect(readFiles(root)).toEqual(files);
});
