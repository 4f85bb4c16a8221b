// For each kind of change, each call to the file system fails in turn, with each likely error.
import fs from 'node:fs';
import fc from 'fast-check';
import { readFiles, tempFolder } from '../support/folders';
import { openGate } from '../support/gate';

/** `all`, or how many of the trials to run for each kind of change. */
const TRIALS = process.env.FAULT_TRIALS ?? '6';
const long = Array.from({ length: 1200 }, (_, n) => `line ${n}\n`).join('');
const files = { 'a.md': 'alpha [[b]]\nmore\n', 'b.md': 'beta\n', 'd/c.md': '[[b]] [[a]]\n', 'long.md': long };
const op = (tool, args) => ({ tool, arguments: args });
const remove = op('delete', { path: 'd/c.md' });
const move = op('move', { from: 'b.md', to: 'x/Lake.md' });

/** The last call of each is the one that meets the fault. */
const KINDS = {
  create: [op('write', { path: 'new/deep/n.md', content: 'new\n' })],
  append: [op('append', { path: 'a.md', content: 'added\n' })],
  lengthen: [op('edit', { path: 'a.md', old_text: 'alpha', new_text: 'alpha and omega' })],
  shorten: [op('edit', { path: 'a.md', old_text: 'alpha ', new_text: '' })],
  'edit a long note': [op('edit', { path: 'long.md', old_text: 'line 7\n', new_text: 'the seventh line\n' })],
  delete: [remove],
  move: [move],
  batch: [op('batch', { operations: [remove, op('write', { path: 'd/c.md', content: 'other\n' }), move] })],
  'undo a delete': [remove, op('undo', { change: 'c1' })],
  'undo a move': [move, op('undo', { change: 'c1' })],
};

const WRITES = ['writeSync', 'writeFileSync', 'ftruncateSync', 'mkdirSync', 'renameSync', 'openSync', 'fdatasync'];
const OTHERS = ['closeSync', 'readSync', 'readFileSync', 'readdirSync', 'readlinkSync', 'existsSync', 'fchmodSync'];
const CALLS = [
  ...WRITES,
  ...OTHERS,
  'statSync',
  'lstatSync',
  'fstatSync',
  'unlinkSync',
  'rmdirSync',
  'rmSync',
  'fsync',
  'native',
];
const PASSING = ['EBUSY', 'EPERM'];

/** A lasting fault fails every later call that it can fail, until the reply. */
const faultsOf = (name) => [
  ...['EIO', 'EACCES', ...PASSING, ...(WRITES.includes(name) ? ['ENOSPC'] : [])].map((code) => ({ code })),
  { code: 'EIO', lasts: CALLS },
  ...(name === 'writeSync' ? [{ code: 'ENOSPC', lasts: ['writeSync', 'writeFileSync', 'mkdirSync'] }] : []),
];

/** Runs `work` with the fault, and gives its result and the names of the calls that it made. */
async function withFault({ at, code, lasts = [] }, work) {
  const names = [];
  let depth = 0;
  const restores = CALLS.map((name) => {
    const holder = name === 'native' ? fs.realpathSync : fs;
    const real = holder[name];
    holder[name] = (...args) => {
      const count = depth === 0 ? names.push(name) : 0;
      const fails = count === at || (count > at && lasts.includes(name));
      depth++;
      try {
        if (!fails) return real(...args);
        const error = Object.assign(new Error(code), { code });
        if (name === 'existsSync') return false;
        if (typeof args.at(-1) === 'function') return process.nextTick(args.at(-1), error);
        // A descriptor is closed whatever is reported, and a write may be half made. Four bytes are never torn.
        if (name === 'closeSync') real(...args);
        if (name === 'writeSync' && count === at && args[3] > 4) real(args[0], args[1], args[2], args[3] >> 1, args[4]);
        throw error;
      } finally {
        depth--;
      }
    };
    return () => (holder[name] = real);
  });
  try {
    return { reply: await work(), names };
  } finally {
    for (const restore of restores) restore();
  }
}

/** Every note outside the trash. */
function picture(root) {
  const outside = (name) => !name.startsWith('.trash');
  const texts = Object.entries(readFiles(root)).filter(([name]) => outside(name));
  return Object.fromEntries(texts);
}

async function trial(calls, fault) {
  const { gate, call, root, stateDir } = openGate({ root: tempFolder(files) });
  for (const { tool, arguments: args } of calls.slice(0, -1)) await call(tool, args);
  await Promise.all([call('history'), gate.catalogue.current()]);
  const before = picture(root);
  const { tool, arguments: args } = calls.at(-1);
  const { reply, names } = await withFault(fault, () => call(tool, args));
  const atReply = picture(root);
  const next = await call('write', { path: 'next.md', content: '' });
  await call('undo', { change: next.change });
  const [later, notices] = [picture(root), gate.review.notices()];
  const owed = gate.review.proposals().flatMap((repair) => repair.files.map((file) => file.path));
  await gate.close();
  const restarted = openGate({ root, stateDir });
  const recorded = (await restarted.call('history')).changes.length - 2 - (calls.length - 1);
  const undone = recorded === 1 && (await restarted.call('undo', { change: `c${calls.length}` }), picture(root));
  await restarted.gate.close();
  return { before, reply, names, atReply, next, later, notices, recorded, undone, owed };
}

test.each(Object.entries(KINDS))(
  '%s: the vault is wholly old or wholly new, the reply tells which, and the next call works',
  async (kind, calls) => {
    const { names, later: after } = await trial(calls, { at: Infinity });
    const all = names.flatMap((name, at) => faultsOf(name).map((fault) => ({ ...fault, name, at: at + 1 })));
    const size = TRIALS === 'all' ? all.length : Number(TRIALS);
    const [sample] = fc.sample(fc.subarray(all, { minLength: size, maxLength: size }), 1);
    // A write that is half made is too rare among the calls to be left to chance.
    const halfMade = all.filter(({ name, code, lasts }) => name === 'writeSync' && code === 'ENOSPC' && !lasts);
    const faults = [...new Set([...sample, ...halfMade])];
    const wrong = [];
    for (const fault of faults) {
      const { before, reply, atReply, next, later, notices, recorded, undone, owed } = await trial(calls, fault);
      const isOpen = fault.lasts && /will be finished or taken back/.test(reply.message);
      const isMade = isOpen ? recorded === 1 : reply.change !== undefined;
      // A linking note that may not be read is left as it was, with a repair that waits for the owner.
      const unrepaired = Object.fromEntries(owed.map((note) => [note, before[note]]));
      const wanted = isMade ? { ...after, ...(fault.code === 'EACCES' && unrepaired) } : before;
      try {
        if (!isOpen) expect(atReply).toEqual(wanted);
        expect({ later, recorded, undone }).toEqual({
          later: wanted,
          recorded: Number(isMade),
          undone: isMade && before,
        });
        expect(next).toHaveProperty('change');
        // An error may have kept a note out of the index, of which the owner is then told.
        expect(notices.filter(({ message }) => !message.includes('Links may'))).toEqual([]);
        if (PASSING.includes(fault.code)) expect(reply).not.toHaveProperty('code');
        if (reply.code) expect(reply.message).not.toMatch(/unexpectedly|vault-gate-/);
      } catch (error) {
        wrong.push({
          ...fault,
          lasts: !!fault.lasts,
          reply: JSON.stringify(reply),
          cause: error.message.slice(0, 500),
        });
      }
    }
    if (TRIALS === 'all')
      process.stdout.write(`${kind}: ${faults.length} faults in ${names.length} calls, ${wrong.length} wrong\n`);
    expect(wrong.slice(0, 5)).toEqual([]);
  },
  1_800_000,
);

test('an undo that fails after it has erased a file can be made again', async () => {
  const { call, root } = openGate({ files });
  const write = op('write', { path: 'd/c.md', content: 'other\n' });
  await call('batch', { operations: [remove, write, op('move', { from: 'd', to: 'g' })] });
  const { renameSync } = fs;
  const failing = jest.spyOn(fs, 'renameSync').mockImplementation((from, to) => {
    if (!from.includes('.trash')) return renameSync(from, to);
    throw Object.assign(new Error('EIO'), { code: 'EIO' });
  });
  const reply = await call('undo', { change: 'c1' }).finally(() => failing.mockRestore());
  expect(reply.message).toContain('EIO');
  expect(await call('undo', { change: 'c1' })).toHaveProperty('change');
  expect(picture(root)).toEqual(files);
});
