import { UriTemplate } from '@modelcontextprotocol/sdk/shared/uriTemplate.js';
import { LIMITS } from '../../src/base/limits';
import { connect, serveGate, tokenFor } from './support';

const files = {
  'Notes/Plan #2.md': 'plan\r\n',
  'Plans.md': '',
  'clip.bin': Buffer.from([0, 255]),
  'Private/Plan.md': 'secret',
  'Prompts/Review.md':
    '\uFEFF---\r\ndescription: Review a topic\r\n---\r\n{{title}} of {{topic}} for {{ constructor }} in {{date:YYYY}}: {{topic}}\r\n',
  'Prompts/Daily/Plain.md': 'Just this.',
  'Prompts/Secret.md': 'secret',
};
const settings = { promptsFolder: 'Prompts', acl: { readPaths: ['**', '!Private', '!Prompts/Secret.md'] } };

let served, client;
beforeAll(async () => {
  served = await serveGate({ files, settings, now: () => new Date(2031, 5, 4).getTime() });
  client = await connect(served.url, served.token);
});

test('resources are the visible files', async () => {
  const { resources, nextCursor } = await client.listResources();
  expect(resources.map(({ name }) => name)).toEqual([
    'Notes/Plan #2.md',
    'Plans.md',
    'Prompts/Daily/Plain.md',
    'Prompts/Review.md',
    'clip.bin',
  ]);
  expect(resources[0]).toEqual({
    uri: 'vault:///Notes/Plan%20%232.md',
    name: 'Notes/Plan #2.md',
    mimeType: 'text/markdown',
    size: 6,
  });
  expect(nextCursor).toBeUndefined();
  expect((await client.readResource({ uri: 'vault:///clip.bin' })).contents[0].blob).toBe('AP8=');
});

test('the template expands to a readable URI, and completes from visible paths', async () => {
  const [{ uriTemplate }] = (await client.listResourceTemplates()).resourceTemplates;
  const { completion } = await client.complete({
    ref: { type: 'ref/resource', uri: uriTemplate },
    argument: { name: 'path', value: 'plan' },
  });
  expect(completion).toEqual({ values: ['Plans.md', 'Notes/Plan #2.md'], total: 2, hasMore: false });
  const uri = new UriTemplate(uriTemplate).expand({ path: completion.values[1] });
  expect((await client.readResource({ uri })).contents).toEqual([{ uri, mimeType: 'text/markdown', text: 'plan\r\n' }]);
});

test.each([
  ['vault:///Private/Plan.md', -32002],
  ['vault:///Missing.md', -32002],
  ['file:///Plans.md', -32002],
  ['vault:///..%2FPlans.md', -32602],
  ['vault:///20% off.md', -32602],
])('reading %s is error %i', async (uri, code) => {
  await expect(client.readResource({ uri })).rejects.toMatchObject({ code });
});

test('a long list pages, and a huge file is refused', async () => {
  const many = Object.fromEntries(Array.from({ length: LIMITS.pageEntries }, (_, index) => [`n/${index}.md`, '']));
  const { rpc } = await serveGate({ files: { ...many, 'z.bin': Buffer.alloc(LIMITS.noteBytes + 1) } });
  const { nextCursor: cursor } = (await rpc('resources/list')).result;
  expect((await rpc('resources/list', { cursor })).result).toEqual({
    resources: [expect.objectContaining({ name: 'z.bin' })],
  });
  expect((await rpc('resources/list', { cursor: 'x' })).error.code).toBe(-32602);
  expect((await rpc('resources/read', { uri: 'vault:///z.bin' })).error.data.code).toBe('too_large');
  expect((await rpc('prompts/list')).result).toEqual({ prompts: [] });
});

test('prompts are the visible notes of the named folder', async () => {
  expect((await client.listPrompts()).prompts).toEqual([
    { name: 'Daily/Plain', description: 'The note Prompts/Daily/Plain.md', arguments: [] },
    {
      name: 'Review',
      description: 'Review a topic',
      arguments: ['topic', 'constructor'].map((name) => ({ name, required: true })),
    },
  ]);
  for (const name of ['Secret', 'Missing', '../Plans']) {
    await expect(client.getPrompt({ name })).rejects.toMatchObject({
      code: -32602,
      message: expect.stringContaining('No prompt'),
    });
  }
});

test("a prompt's arguments are required, and stay text", async () => {
  const { messages } = await client.getPrompt({
    name: 'Review',
    arguments: { topic: '$& {{date}}', constructor: '{{topic}}' },
  });
  expect(messages).toEqual([
    { role: 'user', content: { type: 'text', text: 'Review of $& {{date}} for {{topic}} in 2031: $& {{date}}' } },
  ]);
  await expect(client.getPrompt({ name: 'Review', arguments: { topic: 'x' } })).rejects.toThrow(
    'arguments: constructor',
  );
});

test('without the read scope the lists are empty and reading is forbidden', async () => {
  const writer = await connect(served.url, await tokenFor(served.gate, 'helper', ['write:notes']));
  expect([await writer.listResources(), await writer.listPrompts()]).toEqual([{ resources: [] }, { prompts: [] }]);
  await expect(writer.readResource({ uri: 'vault:///Plans.md' })).rejects.toMatchObject({
    data: { code: 'forbidden' },
  });
});
