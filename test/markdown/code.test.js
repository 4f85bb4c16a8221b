import fs from 'node:fs';
import path from 'node:path';
import { codeFinder, isExecutableType } from '../../src/markdown/code';
import { RULES } from '../../src/markdown/code-plugins';
import { atOnce } from '../support/at-once';

const CODE_PLUGINS = [...RULES.keys()];
const plugin = (id, data) => ({ id, settings: () => data, source: (study) => study('') });
const code = (id, text, data, path = 'a.md') => atOnce(codeFinder([plugin(id, data)]))(path, text);
const fence = (info, body = 'RUN') => `\`\`\`${info}\n${body}\n\`\`\`\n`;

test.each([
  ...['<% RUN %>', '```\n<%* RUN', '&lt;%+ RUN %&gt;', '\\<\\%+ RUN %>', '---\na: "\\x3c%+ RUN %>"\n---\n'].map(
    (text) => ['templater-obsidian', text],
  ),
  ...[
    fence('dataviewjs'),
    '~~~ DataviewJS x\rRUN',
    '> [!a]\n> - ```dataviewjs\n>   RUN',
    fence('dataview&#106;s'),
    `\`\`\`\`ad-note\n${fence('dataviewjs')}\`\`\`\``,
    fence('dataviewjs', '/*\n    ```\n> ```\n~~~\n*/RUN'),
    `${fence('text', '~~~dataviewjs')}${fence('dataviewjs', '/*\n~~~\n*/RUN')}`,
    fence(`${' '.repeat(300)}dataviewjs`),
    '`$= RUN`',
    '`` $= `a` + RUN ``',
    '\\``$= `` RUN`',
    '> `\n> $= RUN`',
    fence('text', '$= RUN'),
    '    $= RUN',
    '<code>$= RUN</code>',
    '<CODE>&#36;= RUN</code>',
    '<code><b>$</b>= RUN</code>',
    '---\na: "\\x60$= RUN\\x60"\n---\n',
    '---\na: "\\x60$= RUN\\x60"\na: 1\n---\n',
  ].map((text) => ['dataview', text]),
  ['datacore', fence('datacoretsx')],
  ['js-engine', fence('js-engine-debug')],
  ['obsidian-meta-bind-plugin', fence('meta-bind-button')],
  ['obsidian-meta-bind-plugin', fence('meta-bind-js-view')],
  ['execute-code', fence('run-python')],
  ['quickadd', 'a ```js quickadd RUN```'],
  ['obsidian-tasks-plugin', fence('tasks', 'filter by function RUN')],
  ['obsidian-excalidraw-plugin', '---\n"excalidraw-onload-\\x73cript": RUN\n---\n'],
])('%s would run %j', (id, text) => {
  expect(code(id, text).join()).toContain('RUN');
  expect(code('calendar', text)).toEqual([]);
});

test('configured keywords and script folders count', () => {
  const data = { dataviewJsKeyword: 'dvjs', inlineJsQueryPrefix: 'js:' };
  for (const text of [fence('dvjs'), '`js: RUN`'])
    expect([code('dataview', text), code('dataview', text, data).length > 0]).toEqual([[], true]);
  expect(code('obsidian-excalidraw-plugin', 'RUN', { scriptFolderPath: 'Bin' }, 'bin/a.md')).toContain('RUN');
});

test('code in a canvas card counts, however its JSON is escaped', () => {
  expect(code('dataview', '{"nodes":[{"text":"\\u0060$= RUN\\u0060"}]}', null, 'a.canvas')).toEqual(['`$= RUN`']);
});

test('ordinary text holds no code', () => {
  const text = `# A\n5 < 6%, \`a\` and <code>b</code> cost $= 5.\n${fence('dataview', 'LIST')}${fence('tasks', 'not done')}${fence('base')}`;
  expect(atOnce(codeFinder(CODE_PLUGINS.map((id) => plugin(id))))('a.md', text)).toEqual([]);
});

test('text around code may change, but an example may not be set free', () => {
  const text = `> ${fence('dataviewjs', '> a').replace(/\n```/, '\n> ```')}\n\`$= b\` and \`c\`\n`;
  expect(code('dataview', `before\n\n${text}after \`d\`\n${fence('js')}`)).toEqual(code('dataview', text));
  const example = `\`\`\`\`text\n${fence('dataviewjs')}\`\`\`\`\n`;
  expect(code('dataview', fence('dataviewjs')).length).toBeGreaterThan(code('dataview', example).length);
});

test('script and program types', () => {
  expect(['a.JS', 'b/c.py', 'd.command', 'e.md', 'f.json', 'js'].map(isExecutableType)).toEqual([
    true,
    true,
    true,
    false,
    false,
    false,
  ]);
});

test('a Dataview query counts once JavaScript is on, since its result is rendered', () => {
  const text = `${fence('dataview')}\n\`= this.x\`\n\nText\n==marked==\n`;
  expect(code('dataview', text)).toEqual([]);
  const found = code('dataview', text, { enableDataviewJs: true }).join();
  expect(found).toMatch(/RUN[^]*this\.x/);
  expect(found).not.toContain('marked');
});

test('the docs name every plugin that counts', () => {
  const docs = fs.readFileSync(path.resolve(__dirname, '../../docs/runnable-code.md'), 'utf8');
  expect(CODE_PLUGINS.filter((id) => !docs.includes(`\`${id}\``))).toEqual([]);
});
