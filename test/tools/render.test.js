import { LIMITS } from '../../src/base/limits';
import { writeFiles } from '../support/folders';
import { openGate } from '../support/gate';

const fence = (language, source) => `\`\`\`${language}\n${source}\n\`\`\``;
const BOOKS = {
  'Books/Elm.md':
    '---\nrating: 4\nshelf: top\ntags: [book]\n---\nnote:: a | b\n- [ ] lend it\n  - to Ida\n  - [x] ask\n',
  'Books/Oak.md': '---\nrating: 5\nshelf: low\ntags: [book]\nread: 2031-03-04\n---\nAn acorn.\n',
  'Private/Ash.md': '---\nrating: 9\ntags: [book]\n---\nAn acorn.\n- [ ] hide it\n',
  'Books.base':
    'filters: file.hasTag("book")\nproperties:\n  note.rating:\n    displayName: Stars\nviews:\n' +
    '  - name: All\n    order: [file.name, rating]\n    summaries:\n      rating: Sum\n' +
    '  - name: Shelves\n    order: [tags]\n    groupBy:\n      property: shelf\n',
};
const ELM = '[[Books/Elm.md|Elm]]';
const OAK = '[[Books/Oak.md|Oak]]';
const inTable = (text) => text.replace('|', '\\|');
const ALL = `| file.name | Stars |\n| --- | --- |\n| ${inTable(ELM)} | 4 |\n| ${inTable(OAK)} | 5 |\n\nStars, Sum: 9`;

const { call, root, gate } = openGate({ files: BOOKS, settings: { acl: { readPaths: ['**', '!Private'] } } });

async function render(content, args = {}) {
  await call('delete', { path: 'Home.md' });
  await call('write', { path: 'Home.md', content });
  return (await call('read', { path: 'Home.md', render: true, ...args })).text;
}

test.each([
  [
    'a table, whose cells stay cells',
    fence('dataview', 'TABLE note, read AS "Read on" FROM #book'),
    `| File | note | Read on |\n| --- | --- | --- |\n| ${inTable(ELM)} | a \\| b | \\- |\n| ${inTable(OAK)} | \\- | March 04, 2031 |`,
  ],
  ['a list', fence('dataview', 'LIST rating FROM #book SORT rating DESC'), `- ${OAK}: 5\n- ${ELM}: 4`],
  ['groups', fence('dataview', 'LIST rows.file.name FROM #book GROUP BY shelf'), '- low:\n  - Oak\n- top:\n  - Elm'],
  [
    'tasks with the items under them, each once',
    fence('dataview', 'TASK GROUP BY file.name'),
    `#### Elm\n\n- [ ] lend it (${ELM})\n  - to Ida\n  - [x] ask`,
  ],
  ['nothing found', fence('dataview', 'LIST FROM #none'), '(No results.)'],
  [
    'inline expressions',
    'n:: 2\nTwice `= this.n * 2`, `=[[Oak]].rating` and `= [[Ash]].rating`.',
    'n:: 2\nTwice 4, 5 and \\-.',
  ],
  ['an expression in a table', '| a |\n|---|\n| `= [[Elm\\|x]].note` |', '| a |\n|---|\n| a \\| b |'],
  ['a search', fence('query', 'acorn -file:Home'), `- ${OAK}: An acorn.`],
  ['a search with near matches only', fence('query', 'acorm -file:Home'), '(No results.)'],
  ['an embedded base', '![[Books.base]]', ALL],
  [
    'a named, grouped view',
    '![[Books.base#Shelves]]',
    '#### low\n\n| tags |\n| --- |\n| #book |\n\n#### top\n\n| tags |\n| --- |\n| #book |',
  ],
  [
    'a base block about its note',
    fence('base', 'filters: file == this.file'),
    '| file.name |\n| --- |\n| [[Home.md\\|Home]] |',
  ],
  [
    'a block in a callout, set off from its neighbours',
    '> [!tip] Books\r\n> ```dataview\r\n> LIST\r\n> FROM #book\r\n> ```\r\n> More.',
    `> [!tip] Books\r\n> \n> - ${ELM}\n> - ${OAK}\n> \r\n> More.`,
  ],
  ['a block in a list item', '1. ```dataview\n   LIST FROM #book\n   ```', `1. - ${ELM}\n   - ${OAK}`],
])('renders %s', async (_, content, expected) => expect(await render(content)).toBe(expected));

test('leaves other code alone', async () => {
  const content = `\`a = b\` \`==x==\` \`=\`\n\n${fence('js', '`= 1`')}\n\n\`${fence('md', fence('dataview', 'LIST'))}\`\n`;
  expect(await render(content)).toBe(content);
});

test.each([
  [fence('dataviewjs', 'dv.list([1])'), 'JavaScript (dataviewjs) is never run'],
  ['`$= dv.current()`', 'JavaScript'],
  [fence('dataview', 'CALENDAR file.day'), 'CALENDAR'],
  [fence('dataview', 'LIST WHERE'), 'expected an expression'],
  ['`= this.x * 2`', '* does not apply to null and number'],
  [fence('base', 'views: ['), 'not valid YAML'],
  ['![[Gone.base]]', 'Gone.base'],
  ['![[Books.base#None]]', 'No view is named'],
])('leaves %j, with the reason, and goes on', async (part, reason) => {
  const text = await render(`${part}\n\n\`= 1 + 1\``);
  expect(text.startsWith(part) && text.endsWith('\n\n2')).toBe(true);
  expect(text).toMatch(/\(Not rendered: /);
  expect(text).toContain(reason);
});

test('renders a section, and an embedded note as its own `this`', async () => {
  await call('write', { path: 'Part.md', content: '`= this.file.name`' });
  const content = '# A\n`= 1`\n# B\n`= this.file.name` ![[Part]] `= 3`';
  expect(await render(content, { heading: 'B', expand_embeds: true })).toBe('# B\nHome Part 3');
});

test('renders every view of a base file', async () => {
  expect((await call('read', { path: 'Books.base', render: true })).text).toContain(`## All\n\n${ALL}\n\n## Shelves\n`);
});

test('refuses render where it would do nothing', async () => {
  await call('write', { path: 'a.txt', content: '`= 1`' });
  expect(await call('read', { path: 'a.txt', render: true })).toMatchObject({ code: 'invalid_argument' });
  expect(await call('read', { path: 'Books/Elm.md', render: true, encoding: 'utf8' })).toMatchObject({
    code: 'invalid_argument',
  });
});

test('cuts a long answer, and stops after the stated number of blocks', async () => {
  const long = await render(fence('dataview', 'LIST WITHOUT ID 1 FROM "Home" FLATTEN split("a" * 250, "")'));
  expect(long).toBe(`${'- 1\n'.repeat(LIMITS.renderedRows)}\n(50 more of 250 results are not shown.)`);
  const many = await render(`${fence('dataview', 'LIST FROM #none')}\n\n`.repeat(LIMITS.renderedBlocks + 1));
  expect(many.match(/No results/g)).toHaveLength(LIMITS.renderedBlocks);
  expect(many).toContain('more than one read renders');
});

test('the log names the notes that answers showed, and not those that only chose rows', async () => {
  const lastSeen = async () => (await gate.audit.entries()).at(-1).seen.toSorted();
  await render(fence('dataview', 'LIST rating FROM "Books/Elm" WHERE [[Oak]].rating'));
  expect(await lastSeen()).toEqual(['Books/Elm.md', 'Home.md']);
  await call('query', { dataview: 'TABLE [[Oak]].rating FROM "Books/Elm"' });
  expect(await lastSeen()).toEqual(['Books/Elm.md', 'Books/Oak.md']);
});

test('the pages of a rendered note join up to the whole', async () => {
  const lines = (value) => Array.from({ length: 50 }, (_, at) => `${'word '.repeat(100)}${value(at)}\n`).join('');
  const pages = [await render(lines((at) => `\`= ${at} + 1\``))];
  for (let read = pages[0].length; read < lines((at) => at + 1).length; read += pages.at(-1).length)
    pages.push((await call('read', { path: 'Home.md', render: true, cursor: String(read) })).text);
  expect(pages.map((page) => page.at(-1))).toEqual(['\n', '\n', '\n']);
  expect(pages.join('')).toBe(lines((at) => at + 1));
});

test("follows the plugin's settings and the owner's bookmarks", async () => {
  writeFiles(root, {
    '.obsidian/plugins/dataview/data.json': '{"inlineQueryPrefix":"dv:","renderNullAs":"?","defaultDateFormat":"d.M."}',
    '.obsidian/bookmarks.json': '{"items":[{"type":"group","items":[{"type":"file","path":"Books/Oak.md"}]}]}',
  });
  const content = '`= 1` `dv: null` `dv: [[Oak]].read` `dv: [[Oak]].file.starred` `dv: [[Elm]].file.starred`';
  expect(await render(content)).toBe('`= 1` ? 4.3. true false');
});
