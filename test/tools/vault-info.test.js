import { openGate } from '../support/gate';

const files = {
  'AGENTS.md': 'File new notes under Inbox.',
  'Garden/a.md': '---\nrating: 1\n---\n#lamp#wick',
  'Garden/Deep/b.md': '#Lamp',
  'Private/c.md': '---\nmood: 1\n---\n#diary',
};
const infoOf = (acl, more) => openGate({ files: { ...files, ...more }, settings: { acl } }).call('vault_info');

test('describes the visible part of the vault', async () => {
  expect(await infoOf({ readPaths: ['**', '!Private'] })).toMatchObject({
    files: 3,
    folders: [{ name: 'Garden', count: 2 }],
    tags: [
      { name: 'Lamp', count: 2 },
      { name: 'wick', count: 1 },
    ],
    properties: [{ name: 'rating', count: 1 }],
    agents_md: files['AGENTS.md'],
  });
});

test('gives no AGENTS.md that the agent may not read', async () => {
  expect(await infoOf({ readPaths: ['Garden'] })).not.toHaveProperty('agents_md');
});

test.each([
  [{}, { daily: { folder: 'Days', format: 'YYYY/MM-DD' }, templates: ['Forms'], attachments: 'Files' }],
  [{ readPaths: ['**', '!Days', '!Forms', '!Files'] }, {}],
  [{ readPaths: ['Garden'] }, {}],
])('under %j the places are %j', async (acl, places) => {
  const settings = {
    '.obsidian/daily-notes.json': '{"folder": "Days", "format": "YYYY/MM-DD"}',
    '.obsidian/templates.json': '{"folder": "Forms"}',
    '.obsidian/app.json': '{"attachmentFolderPath": "Files"}',
    'Forms/Day.md': '',
  };
  expect((await infoOf(acl, settings)).places).toEqual(places);
});
