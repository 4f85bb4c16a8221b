import { describeReason } from '../../src/base/reason';
import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { writeFiles } from '../support/folders';
import { notes, withHelper } from './service';

const files = {
  ...notes('Top.md', 'A/one.md', 'A/scan.pdf', 'A/B/two.md', 'A/B/C/three.md', 'Ab/four.md', '[x] (y)/five.md'),
  'A/B/tagged.md': '#secret/inner',
  'Tagged/only.md': '---\ntags: [secret]\n---\n',
};

test("agrees with the agent's list and rights, for generated policies, before and after saving", async () => {
  const pattern = fc.constantFrom(
    '**',
    '*',
    'A',
    'a',
    'A/*',
    'A/B',
    'A/B/C',
    '*.pdf',
    '**/t*.md',
    'A*',
    '{A,Ab}',
    '[x] (y)',
    'Empty',
    'Tagged',
    'Top.md',
  );
  const list = fc.array(
    fc.tuple(fc.constantFrom('', '', '!'), pattern).map((parts) => parts.join('')),
    { maxLength: 4 },
  );
  const scopes = fc.constantFrom([], ['read:notes'], ['read', 'write'], ['*']);
  const acl = fc.record(
    {
      readPaths: list,
      writePaths: list,
      deletePaths: list,
      rules: fc.array(fc.record({ glob: pattern, scopes }), { maxLength: 3 }),
      hideTags: fc.constant(['secret']),
    },
    { requiredKeys: [] },
  );
  const rare = fc.constantFrom(
    {},
    {},
    {},
    { readOnly: true },
    { strictReadDefault: true },
    { defaultScopes: ['read:notes'] },
  );
  const { owner, call, save, stored, root } = await withHelper({ files });
  fs.mkdirSync(path.join(root, 'Empty'));
  const base = stored();

  const nodesIn = async (subject, folder = '') => {
    const { items } = await owner.previewFolder(subject, folder);
    const below = items.filter(({ type }) => type === 'folder').map((node) => nodesIn(subject, node.path));
    return [...items, ...(await Promise.all(below)).flat()];
  };
  let visible = 0;
  await fc.assert(
    fc.asyncProperty(acl, acl, rare, async (vaultAcl, someAcl, extra) => {
      const agentAcl = { ...someAcl, ...extra };
      save({ ...base, acl: vaultAcl });
      const draft = await nodesIn({ agent: 'helper', edit: { acl: agentAcl } });
      await owner.updateAgent('helper', { acl: agentAcl });
      const nodes = await nodesIn({ agent: 'helper' });
      expect(draft).toEqual(nodes);

      const shown = nodes.filter(({ level }) => level !== 'hidden');
      const { entries } = await call('list', { recursive: true });
      const listed = entries.map(({ path }) => path);
      // A folder that an allow names lists even when it is empty, though its parent does not show it.
      for (const { path, type } of nodes) {
        if (type === 'folder' && !listed.includes(path) && (await call('list', { path })).entries) listed.push(path);
      }
      expect(shown.map(({ path }) => path).sort()).toEqual(listed.sort());

      const fileNodes = nodes.filter(({ type }) => type === 'file');
      const { counts } = await owner.preview({ agent: 'helper' });
      for (const [level, count] of Object.entries(counts))
        expect(fileNodes.filter((node) => node.level === level)).toHaveLength(count);
      for (const { path, level } of fileNodes)
        expect(await owner.explain({ agent: 'helper' }, path)).toMatchObject({ level });

      const [note] = shown.filter(({ path }) => path.endsWith('.md'));
      if (!note) return;
      visible++;
      const verdicts = await owner.explain({ agent: 'helper' }, note.path);
      const appended = await call('append', { path: note.path, content: 'x', dry_run: true });
      const deleted = await call('delete', { path: note.path, dry_run: true });
      expect([!appended.code, !deleted.code]).toEqual([verdicts.write.allowed, verdicts.delete.allowed]);
    }),
    { numRuns: 50 },
  );
  expect(visible).toBeGreaterThan(5);
});

test('pages a folder, counts below it, and follows the disk', async () => {
  const { owner, root } = await withHelper({ files });
  const draft = { edit: { levels: { 'A/B': 'write' } } };
  expect(await owner.previewFolder(draft, 'A', { offset: 0, limit: 2 })).toEqual({
    total: 3,
    items: [
      { path: 'A/B', name: 'B', type: 'folder', level: 'delete', counts: { hidden: 0, read: 0, write: 0, delete: 3 } },
      { path: 'A/one.md', name: 'one.md', type: 'file', level: 'hidden' },
    ],
  });
  const { preview } = owner.snapshot().versions;
  writeFiles(root, notes('A/B/new.md'));
  owner.fileChanged('A/B/new.md');
  expect((await owner.preview(draft)).counts).toEqual({ hidden: 6, read: 0, write: 0, delete: 4 });
  expect((await owner.folders(draft, 'A')).items).toMatchObject([
    { path: 'A/B', hasFolders: true, files: 4, level: 'write' },
  ]);
  expect(owner.snapshot().versions.preview).toBeGreaterThan(preview);
  expect(owner.snapshot().agents).toHaveLength(1);
});

test('names the deciding rule', async () => {
  const { owner } = await withHelper({ files, acl: { readPaths: ['**', '!*.pdf'], hideTags: ['secret'] } });
  const inWords = ({ allowed, reason }) => ({ allowed, reason: describeReason(reason) });
  const explain = async (path, edit) => {
    const { read, write } = await owner.explain({ agent: 'helper', edit }, path);
    return { read: inWords(read), write: inWords(write) };
  };
  expect((await explain('A/scan.pdf')).read).toEqual({ allowed: false, reason: expect.stringContaining('*.pdf') });
  expect((await explain('A/B/tagged.md')).read).toEqual({ allowed: false, reason: expect.stringContaining('secret') });
  expect((await explain('Top.md', { scopes: ['read:notes'] })).write.reason).toContain('write:notes');
});

test('warns of patterns that match nothing, shadowed rules, drop boxes and skipped files', async () => {
  const rules = [
    { glob: 'A/B', scopes: [] },
    { glob: 'A', scopes: ['*'] },
    { glob: 'A/B/C', scopes: [] },
  ];
  const { owner, root } = await withHelper({
    files,
    acl: { readPaths: ['**', '!Privat', '!aB'], rules },
    agentAcl: { readPaths: ['A', 'ab', 'Empty'] },
  });
  fs.mkdirSync(path.join(root, 'Empty'));
  fs.symlinkSync(path.join(root, 'Top.md'), path.join(root, 'A/link.md'));
  fs.linkSync(path.join(root, 'Top.md'), path.join(root, 'A/hard.md'));
  for (const changed of ['Empty', 'A']) owner.fileChanged(changed);
  const { warnings } = await owner.preview({ agent: 'helper' });
  expect(warnings.map(({ kind, subject }) => `${kind} ${subject}`).sort()).toEqual([
    expect.stringMatching(/^drop-box /),
    'shadowed A/B',
    'skipped A/hard.md',
    'skipped A/link.md',
    'unmatched !Privat',
    'unmatched ab',
  ]);
  expect(warnings.map(({ message }) => message)).toContain('"Privat" is hidden, but nothing has that name.');
});
