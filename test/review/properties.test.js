import fc from 'fast-check';
import { parseNote } from '../../src/markdown/parse';
import { change, vaultFiles } from '../support/changes';
import { openAsking, openVault } from './support';

/** `npm run prove` raises it. */
const SCALE = Number(process.env.REVIEW_RUNS ?? 1);
const TIME = 60_000 * SCALE;
const outsideTrash = (files) =>
  Object.fromEntries(Object.entries(files).filter(([name]) => !name.startsWith('.trash/')));

test(
  'any run of proposals, accepted in order, gives the same replies and vault as the same calls made directly',
  async () => {
    let proposed = 0;
    // A repeat of the latest proposal is taken for a retry, and an asking agent's changes are numbered as they are accepted.
    const calls = fc
      .array(change, { minLength: 10, maxLength: 20 })
      .map((all) => all.filter(({ tool }) => tool !== 'undo'));
    const property = fc.asyncProperty(
      vaultFiles,
      calls,
      fc.integer({ min: 1, max: 20 }),
      async (files, run, atOnce) => {
        const [direct, asking] = [openVault(files), openAsking(files)];
        let latest;
        for (const { tool, arguments: args } of run) {
          if (JSON.stringify([tool, args]) === latest) continue;
          const [made, asked] = [await direct.call(tool, args), await asking.call(tool, args)];
          expect([tool, args, asked.code, asked.revision]).toEqual([tool, args, made.code, made.revision]);
          if (asked.proposal) latest = JSON.stringify([tool, args]);
        }
        const [listed, drafted] = await Promise.all(
          [direct, asking].map(({ call }) => call('list', { recursive: true })),
        );
        expect(drafted.entries).toEqual(listed.entries);
        const ids = asking.waiting();
        proposed += ids.length;
        while (ids.length > 0) await asking.review.accept(ids.splice(0, atOnce));
        expect(outsideTrash(asking.files())).toEqual(outsideTrash(direct.files()));
        await Promise.all([direct.gate.close(), asking.gate.close()]);
      },
    );
    await fc.assert(property, { numRuns: 12 * SCALE });
    expect(proposed).toBeGreaterThan(40);
  },
  TIME,
);

const NOTE = '---\ntitle: t\ntags:\n  - old\n---\n# One\nalpha\nbeta\n\n# Two\ngamma\ndelta';
const path = fc.constantFrom('a.md', 'b.md');
const word = fc.constantFrom('alpha', 'beta', 'gamma', 'delta');
const key = fc.constantFrom('tags', 'people', 'title');
const agentCall = fc.oneof(
  fc.record({ path, content: word, heading: fc.constantFrom('One', 'Two') }).map((args) => ['append', args]),
  fc
    .record({ path, old_text: word, new_text: fc.constantFrom('', 'agent', 'two\nlines') })
    .map((args) => ['edit', args]),
  fc.tuple(path, key).map(([path, name]) => ['set_properties', { path, add: { [name]: ['agent'] } }]),
  fc.tuple(path, fc.nat(3)).map(([path, rank]) => ['set_properties', { path, set: { rank } }]),
  path.map((path) => ['set_properties', { path, remove: ['title'] }]),
);
const ownerEdit = fc.record({ path, list: fc.option(fc.constantFrom('tags', 'people')), at: fc.nat(20) });

test(
  'with the owner’s edits in between, accepting and undoing lose or move no line or property of theirs',
  async () => {
    let [accepted, undone] = [0, 0];
    const event = fc.oneof(agentCall, agentCall, ownerEdit, fc.constant('accept'));
    const property = fc.asyncProperty(fc.array(event, { minLength: 10, maxLength: 16 }), async (events) => {
      const { gate, call, owner, review, waiting, files } = openAsking({ 'a.md': NOTE, 'b.md': `${NOTE}\n` });
      /** Each of the owner's words with the property or the heading that it is under, in order. */
      const owners = () =>
        Object.values(files()).map((text) => {
          const { properties, propertiesError, bodyStart } = parseNote(text);
          const values = Object.entries(properties).flatMap(([name, value]) =>
            [value].flat().map((item) => `${name} ${item}`),
          );
          const lines = text.slice(bodyStart).split('\n');
          return [
            propertiesError,
            values.filter((value) => /mine/.test(value)).sort(),
            lines.filter((line) => /mine|^#/.test(line)),
          ];
        });
      const keeping = async (work) => {
        const before = owners();
        const failure = await work().catch((error) => error);
        expect([owners(), failure?.code ?? 'conflict']).toEqual([before, 'conflict']);
        return failure ? 0 : 1;
      };
      const acceptNext = async () => {
        const [id] = waiting();
        if (id && (await keeping(() => review.accept(id)))) accepted++;
        else if (id) await review.reject(id);
      };
      for (const [number, step] of events.entries()) {
        if (step === 'accept') await acceptNext();
        else if (Array.isArray(step)) await call(...step);
        else if (step.list)
          await call('set_properties', { path: step.path, add: { [step.list]: [`mine${number}`] } }, 'other');
        else {
          owner.edit(step.path, (text) => {
            const start = parseNote(text).bodyStart;
            const lines = text.slice(start).split('\n');
            return text.slice(0, start) + lines.toSpliced(step.at % (lines.length + 1), 0, `mine ${number}`).join('\n');
          });
        }
      }
      while (waiting().length > 0) await acceptNext();
      for (const made of await review.changesSince('helper', 0)) undone += await keeping(() => review.undo(made));
      await gate.close();
    });
    await fc.assert(property, { numRuns: 15 * SCALE });
    expect(Math.min(accepted, undone)).toBeGreaterThan(30);
  },
  TIME,
);

const FOLDERS = ['A', 'B', 'C'];
const place = fc.tuple(fc.constantFrom(...FOLDERS), fc.constantFrom('x.md', 'y.md')).map((parts) => parts.join('/'));
const undoOf = fc.integer({ min: 1, max: 6 }).map((number) => ['undo', { change: `c${number}` }]);
const action = fc.oneof(
  { weight: 2, arbitrary: place.map((path) => ['append', { path, content: 'agent' }]) },
  { weight: 3, arbitrary: fc.record({ from: place, to: place }).map((args) => ['move', args]) },
  { weight: 1, arbitrary: place.map((path) => ['delete', { path }]) },
  { weight: 4, arbitrary: undoOf },
  { weight: 1, arbitrary: fc.constant(['undo', { since: '2001-01-01' }]) },
  {
    weight: 2,
    arbitrary: fc.tuple(fc.constantFrom('write', 'replace', 'rename'), place, place).map((args) => ['owner', args]),
  },
);
/** A note is moved, somebody writes in it, and the move is undone. */
const detour = fc
  .tuple(fc.constantFrom(...FOLDERS), fc.constantFrom(...FOLDERS), fc.constantFrom('write', 'replace', 'agent'))
  .map(([from, to, who]) => [
    ['move', { from: `${from}/x.md`, to: `${to}/y.md` }],
    who === 'agent' ? ['append', { path: `${to}/y.md`, content: 'agent' }] : ['owner', [who, `${to}/y.md`]],
    ['undo', { change: 'c1' }],
  ]);
const actions = fc.tuple(detour, fc.array(action, { minLength: 20, maxLength: 30 })).map((parts) => parts.flat());
const rules = fc.record({
  scopes: fc.constantFrom(['*'], ['*'], ['read', 'write']),
  acl: fc.record({
    writePaths: fc.subarray(FOLDERS, { minLength: 1 }),
    deletePaths: fc.subarray(FOLDERS, { minLength: 1 }),
  }),
});

test(
  'under any rules, calls and undos change no file that a direct call could not, but to take back the agent’s own step',
  async () => {
    let undone = 0;
    const property = fc.asyncProperty(rules, actions, async (rights, run) => {
      const start = Object.fromEntries(FOLDERS.map((folder) => [`${folder}/x.md`, `first of ${folder}\n`]));
      const { gate, call, owner, files } = openVault(start, structuredClone(rights));
      const may = (list, name) =>
        rights.acl[list].includes(name[0]) && (list === 'writePaths' || rights.scopes[0] === '*');
      /** By path, the text that the agent itself last took away from there, or put there. */
      const [taken, put] = [new Map(), new Map()];
      for (const [number, [tool, args]] of run.entries()) {
        const before = outsideTrash(files());
        if (tool === 'owner') {
          const [way, name, to] = args;
          if (way !== 'rename')
            owner[before[name] === undefined ? 'write' : way](name, `${before[name] ?? ''}mine ${number}\n`);
          else if (name in before && !(to in before)) owner.rename(name, to);
          continue;
        }
        if ((await call(tool, args)).undone?.length) undone++;
        const after = outsideTrash(files());
        for (const name of new Set([...Object.keys(before), ...Object.keys(after)])) {
          const [was, is] = [before[name], after[name]];
          if (was === is) continue;
          const isOwn = (texts, text) => tool === 'undo' && !!texts.get(name)?.includes(text);
          const removes = is === undefined || !may('writePaths', name);
          const allowed = [
            !removes || was === undefined || may('deletePaths', name) || isOwn(put, was),
            is === undefined || may('writePaths', name) || isOwn(taken, is),
          ];
          expect([tool, args, name, allowed]).toEqual([tool, args, name, [true, true]]);
          if (is === undefined) taken.set(name, [...(taken.get(name) ?? []), was]);
          // What the agent appended to its own file is its own too.
          else if (was === undefined || put.get(name)?.includes(was) || tool === 'undo')
            put.set(name, [...(put.get(name) ?? []), is]);
        }
      }
      await gate.close();
    });
    await fc.assert(property, { numRuns: 30 * SCALE });
    expect(undone).toBeGreaterThan(20);
  },
  TIME,
);
