import fc from 'fast-check';
import fs from 'node:fs';
import path from 'node:path';
import { isWithin } from '../../src/base/paths';
import { rightsInWords } from '../../src/obsidian/ui/agents/rights-words';
import { vaultPolicy } from '../../src/policy/vault-policy';
import { addAgent, editAgent, levelsOf } from '../../src/settings/agents';
import { parseSettings } from '../../src/settings/parse';
import { notes, openService, withHelper } from './service';

const FOLDERS = ['', 'A', 'A/B', 'A/B/C', 'A/B/C/D', 'A/E', '!F {1,2}'];
const noteIn = (folder) => path.posix.join(folder, 'n.md');
const files = { ...notes(...FOLDERS.map(noteIn), 'A/scan.pdf', 'A/B/C/scan.pdf'), 'A/E/tagged.md': '#private\n' };

const level = fc.constantFrom('hidden', 'read', 'write', null);
/** Several saves of the dialog, each with a few choices. */
const saves = fc.array(fc.dictionary(fc.constantFrom(...FOLDERS), level, { minKeys: 1 }), {
  minLength: 1,
  maxLength: 4,
});

test('after any saves, each folder has the level last chosen for it, or else its parent’s', () => {
  const RIGHTS = { hidden: [false, false, false], read: [true, false, false], write: [true, true, true] };
  const property = fc.property(saves, (all) => {
    const agent = addAgent({}, 'a');
    const own = new Map([['', 'hidden']]);
    for (const levels of all) {
      editAgent(agent, { levels });
      for (const [folder, chosen] of Object.entries(levels)) {
        if (chosen) own.set(folder, chosen);
        else if (folder) own.delete(folder);
        else own.set('', 'hidden');
      }
      const access = vaultPolicy(parseSettings(JSON.stringify({ agents: [agent] }))).access('a');
      const may = (operation, note) => access.holds(`${operation}:notes`) && access.allows(operation, note);
      const now = levelsOf(agent);
      const rightsAt = (folder) => ['read', 'write', 'delete'].map((operation) => may(operation, noteIn(folder)));
      const wantedAt = (folder) => own.get(FOLDERS.findLast((other) => own.has(other) && isWithin(folder, other)));
      expect(FOLDERS.map((folder) => `${folder}: ${now.at(folder)} ${rightsAt(folder)}`)).toEqual(
        FOLDERS.map((folder) => `${folder}: ${wantedAt(folder)} ${RIGHTS[wantedAt(folder)]}`),
      );
    }
  });
  fc.assert(property, { numRuns: 100 });
});

test('for any choices, the dialog’s summary and rows equal the agent’s own calls', async () => {
  const { owner, call, save, stored } = await withHelper({ files });
  const vaultAcl = fc.constantFrom(
    {},
    { readOnly: true },
    { hideTags: ['private'], readPaths: ['**', '!A/B/C/D'] },
    { writePaths: ['A/B'] },
  );
  const handWritten = fc.constantFrom(
    { acl: { readPaths: [] } },
    { scopes: ['*'] },
    { scopes: ['read', 'write'], acl: { readPaths: ['A', '**/*.pdf', '!A/B/*.md'], writePaths: ['A/*/*.md'] } },
    { scopes: ['*'], acl: { writePaths: ['A/E'], rules: [{ glob: '**/*.pdf', scopes: [] }] } },
  );
  const works = async (tool, args) => {
    const { code } = await call(tool, { ...args, dry_run: true });
    expect([undefined, 'acl_denied', 'forbidden']).toContain(code);
    return code === undefined;
  };
  const property = fc.asyncProperty(vaultAcl, handWritten, saves, async (acl, agent, [levels]) => {
    save({ ...stored(), acl, agents: [{ id: 'helper', ...agent }] });
    const subject = { agent: 'helper', edit: { levels } };
    const shown = await owner.rights(subject);
    const [row] = (await owner.folders(subject, '')).items.filter(({ name }) => name === 'A');
    await owner.updateAgent('helper', { levels });

    const read = await call.files();
    const changed = [];
    for (const file of read) {
      const { revision } = await call('stat', { path: file });
      const written = await works('write', { path: file, content: 'x', if_revision: revision });
      if (written || (await works('delete', { path: file }))) changed.push(file);
    }
    const tally = (folder, extension) => {
      const counted = (list) => list.filter((file) => isWithin(file, folder) && file.endsWith(extension)).length;
      return { read: counted(read), change: counted(changed) };
    };
    expect(shown.reach).toMatchObject({ notes: tally('', '.md'), others: tally('', '.pdf') });
    expect(row.reach).toMatchObject({ notes: tally('A', '.md'), others: tally('A', '.pdf') });
    const { read: reads, change } = tally('', '.md');
    expect(rightsInWords(shown)).toMatch(new RegExp(`^Reads ${reads} notes?, and can change ${change || 'none'}\\.`));
    expect(await owner.rights({ agent: 'helper' })).toEqual(shown);
  });
  await fc.assert(property, { numRuns: 12 });
});

test('a read-only folder inside a writable one can be neither changed nor emptied, and its subfolder can', async () => {
  const { owner, connect } = await openService({ files });
  const call = await connect(
    await owner.addAgent({ name: 'A', levels: { A: 'write', 'A/B': 'read', 'A/B/C': 'write' } }),
  );
  for (const [tool, args] of [
    ['append', { path: 'A/B/n.md', content: 'x' }],
    ['delete', { path: 'A/B/n.md' }],
    ['move', { from: 'A/B/n.md', to: 'A/m.md' }],
    ['move', { from: 'A/B', to: 'A/Moved' }],
    ['move', { from: 'A', to: 'A/B/C/Moved' }],
  ]) {
    expect(await call(tool, args)).toHaveProperty('code');
  }
  expect(await call('move', { from: 'A/B/C/n.md', to: 'A/m.md' })).toHaveProperty('change');
});

test('hand-written patterns survive a save, and cannot write to a folder that was made read-only', async () => {
  const agentAcl = {
    readPaths: ['A/**', '!**/D', '*.canvas'],
    writePaths: ['A/**/*.md'],
    deletePaths: [],
    rules: [{ glob: '**/*.pdf', scopes: [] }],
    hideTags: ['private'],
  };
  const { owner, stored, call } = await withHelper({ files, agentAcl });
  await owner.updateAgent('helper', { levels: { 'A/E': 'read' } });
  expect(stored().agents[0].acl).toEqual({
    ...agentAcl,
    readPaths: [...agentAcl.readPaths, 'A/E'],
    writePaths: ['A/**/*.md', '!A/E'],
  });
  expect(await call('append', { path: 'A/E/n.md', content: 'x' })).toMatchObject({ code: 'acl_denied' });
  await owner.updateAgent('helper', { levels: { 'A/B': 'hidden', 'A/B/C': 'read' } });
  expect(await call.files()).toEqual(['A/B/C/n.md', 'A/E/n.md', 'A/n.md']);
});

test('a level that a hand-written rule would override is refused', async () => {
  const { owner } = await withHelper({ files, agentAcl: { rules: [{ glob: '**/*.md', scopes: ['*'] }] } });
  await expect(owner.updateAgent('helper', { levels: { A: 'hidden', 'A/B': 'read' } })).rejects.toThrow(
    /“\*\*\/\*\.md”/,
  );
});

test('making one folder writable wakes no write list that a reading agent had', async () => {
  const acl = { readPaths: ['A', '/!F {1,2}'], writePaths: ['A'], deletePaths: ['A'] };
  const { owner, connect, stored } = await openService({ files, settings: { agents: [{ id: 'a', acl }] } });
  const call = await connect('a');
  await owner.updateAgent('a', { levels: { 'A/E': 'write' } });
  expect(await call('append', { path: 'A/E/n.md', content: 'x' })).toHaveProperty('change');
  expect(await call('append', { path: 'A/n.md', content: 'x' })).toMatchObject({ code: 'acl_denied' });
  expect(stored().agents[0]).toMatchObject({
    scopes: expect.not.arrayContaining(['execute:code']),
    ask: ['bulk', 'execute'],
  });
  await owner.updateAgent('a', { levels: { 'A/E': null } });
  expect(stored().agents[0].scopes).toEqual(['read:notes']);
});

test.each([
  [['A', 'A/E'], ['A', 'A/E'], ['A/E']],
  [undefined, undefined, ['A/E']],
  [['**'], ['A'], ['**', '!A/B']],
])('what leaves the writable paths %j cannot be deleted or moved out', async (before, deletePaths, writePaths) => {
  const { owner, call } = await withHelper({ files, agentAcl: { writePaths: before, deletePaths } });
  await owner.updateAgent('helper', { acl: { writePaths } });
  expect(await call('delete', { path: 'A/B/n.md' })).toMatchObject({ code: 'acl_denied' });
  expect(await call('move', { from: 'A/B/n.md', to: 'A/E/m.md' })).toMatchObject({ code: 'acl_denied' });
  expect(await call('move', { from: 'A/E/n.md', to: 'A/E/m.md' })).toHaveProperty('change');
  expect((await owner.folders({ agent: 'helper' }, 'A')).items[0]).toMatchObject({ name: 'B', level: 'read' });
});

test('a granted folder that was deleted is shown, and can be removed', async () => {
  const { owner, root, stored } = await openService({ files });
  const agent = await owner.addAgent({ name: 'A', levels: { 'A/E': 'write' } });
  fs.rmSync(path.join(root, 'A/E'), { recursive: true });
  owner.fileChanged('A/E');
  const rights = await owner.rights({ agent });
  expect(rights.named[1]).toEqual({ path: 'A/E', level: 'write', allowed: 'write', missing: true });
  expect(rightsInWords(rights)).toBe('Reads 0 notes, and can change none. Can add new notes.');
  await owner.updateAgent(agent, { levels: { 'A/E': null } });
  expect(stored().agents[0].acl).toEqual({ readPaths: [], writePaths: [], deletePaths: [] });
});

test('the summary says when the agent asks, and what it can only delete', async () => {
  const { owner } = await withHelper({ files, agentAcl: { readPaths: ['A/E', 'A/n.md'], writePaths: ['A/E'] } });
  const words = async (edit) => rightsInWords(await owner.rights({ agent: 'helper', edit }));
  expect(await words({ asksFirst: true })).toBe(
    'Reads 3 notes, and can change 3. Can delete or move 1 file that it cannot edit. Asks you before each change.',
  );
  expect(await words({ ask: ['delete'] })).toMatch(/Asks you before deleting or moving\.$/);
  expect(await words({ asksFirst: true, acl: { readOnly: true } })).toBe('Reads 3 notes, and can change none.');
});

test('the summary says that an agent can drop notes where it cannot read', async () => {
  const { owner } = await withHelper({ files, agentAcl: { readPaths: [], writePaths: ['A/E'] } });
  expect(rightsInWords(await owner.rights({ agent: 'helper' }))).toMatch(/Can add notes in places that it cannot read/);
});

test('counts leave out a note that is held after a move out of a hidden folder', async () => {
  const { owner, call, renameOnDisk } = await withHelper({ files, acl: { readPaths: ['**', '!A/B'] } });
  const before = await call.files();
  renameOnDisk('A/B/n.md', 'A/moved.md');
  owner.fileChanged('');
  for (const subject of [{ agent: 'helper' }, { edit: { levels: { '': 'read' } } }]) {
    const { notes, others } = (await owner.rights(subject)).reach;
    expect(notes.read + others.read).toBe(before.length);
  }
  expect(await call.files()).toEqual(before);
});
