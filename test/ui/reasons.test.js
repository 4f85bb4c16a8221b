import fs from 'node:fs';
import path from 'node:path';
import { plainReason } from '../../src/obsidian/ui/reasons';
import { notes, withHelper } from '../owner/service';

const NOTE = 'Work/Plan.md';
const ODD = process.platform === 'win32' ? 'Say hi, and go' : 'Say "hi", and go';
const files = { [NOTE]: '#private\n', ...notes(`${ODD}/a.md`), 'Broken.canvas': '{' };
const rule = (...scopes) => ({ rules: [{ glob: 'Work', scopes }] });

test.each([
  [{ acl: { readPaths: ['**', '!Work'] } }, 'read', '“Work” is hidden from all agents.'],
  [{ agentAcl: { readPaths: ['**', '!*.md'] } }, 'write', 'All that matches “*.md” is hidden from this agent.'],
  [{ acl: { writePaths: ['**', '!Work'] } }, 'write', '“Work” is closed to writing for all agents.'],
  [{ agentAcl: { deletePaths: ['**', '!Work'] } }, 'delete', '“Work” is closed to deleting for this agent.'],
  [{ acl: { readPaths: ['**'] } }, 'read', 'The whole vault is open to all agents.'],
  [{ agentAcl: { writePaths: ['Work'] } }, 'write', '“Work” is open to this agent.'],
  [{ agentAcl: { writePaths: [] } }, 'write', 'It is outside the folders where this agent may write.'],
  [{ acl: { strictReadDefault: true } }, 'read', 'It is outside the folders where agents may read.'],
  [{ acl: rule() }, 'read', 'Advanced rule 1 for all agents, “Work”, hides it.'],
  [{ agentAcl: rule('read') }, 'read', 'Advanced rule 1 for this agent, “Work”, allows it.'],
  [{ agentAcl: rule('read') }, 'write', 'Advanced rule 1 for this agent, “Work”, does not allow it.'],
  [{ acl: { defaultScopes: ['read'] } }, 'read', 'The advanced defaults for all agents allow it.'],
  [{ acl: { defaultScopes: ['read'] } }, 'write', 'The advanced defaults for all agents do not allow it.'],
  [{ acl: { hideTags: ['private'] } }, 'read', 'Notes with the tag #private are hidden.'],
  [{ acl: { readOnly: true } }, 'write', 'Read-only is on.'],
  [{ agentAcl: { readPaths: [] } }, 'write', 'Only to add new files. No rule restricts it.'],
])('%j: %s', async (settings, operation, words) => {
  const { owner } = await withHelper({ files, ...settings });
  expect(plainReason((await owner.explain({ agent: 'helper' }, NOTE))[operation].reason)).toBe(words);
});

test('a scope, a link, unreadable tags and a hold read plainly too', async () => {
  const acl = { readPaths: ['**', `!${ODD}`], hideTags: ['x'] };
  const { owner, call, root, renameOnDisk } = await withHelper({ files, acl });
  fs.symlinkSync(path.join(root, ODD), path.join(root, 'Link'), 'junction');
  const linked = 'Link/a.md';
  const { read, write } = await owner.explain({ agent: 'helper', edit: { scopes: ['read:notes'] } }, linked);
  for (const note of [linked, 'Broken.canvas']) await call('read', { path: note });
  renameOnDisk(ODD, 'Gone');
  await call('read', { path: 'Gone/a.md' });
  const logged = (await owner.activity()).items.reverse();
  expect([write, read, ...logged].map(({ denial, reason }) => plainReason(denial ?? reason))).toEqual([
    'This agent’s access does not include “Create and edit notes”.',
    ...Array(2).fill(`It is a link to another file. “${ODD}” is hidden from all agents.`),
    'It cannot be checked for hidden tags, so it is hidden.',
    `It seems to come from the hidden “${ODD}/a.md”, so it is held until you answer.`,
  ]);
});

test('a reason that the first release logged is shown as it was stored', () => {
  expect(plainReason("no entry in the agent's readPaths allows it")).toBe(
    "No entry in the agent's readPaths allows it.",
  );
});
