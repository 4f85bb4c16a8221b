import { fence, openVault, plugins, tasksPlugin } from './support';

const outcome = async (files, tool, args) => (await openVault(files).call(tool, args)).code ?? 'ok';
const append = (files, content, path = 'A.md') => outcome(files, 'append', { path, content });

const quickAdd = {
  ...plugins({ quickadd: { choices: [{ macro: { commands: [{ type: 'UserScript', path: 'Bin/Run.md' }] } }] } }),
  'Bin/Run.md': `About\n\n${fence('js', 'one()')}`,
  'Other.md': fence('js', 'two()'),
};
const latex = { ...plugins({ 'obsidian-latex-suite': { snippetsFileLocation: 'Snips' } }), 'Other.md': '[]' };
const classes = {
  ...plugins({ 'metadata-menu': { classFilesPath: 'Classes/' } }),
  'Classes/Book.md': '---\nicon: a\n---\n',
};
const defaults = { ...tasksPlugin(), 'A.md': '---\nTQ_extra_instructions: |-\n  not done\n  limit 3\n---\nText\n' };
const onload = {
  ...plugins({ 'obsidian-excalidraw-plugin': {} }),
  'A.md': '---\nexcalidraw-onload-script: a()\n---\n',
};

test.each([
  [quickAdd, 'edit', { path: 'Bin/Run.md', old_text: 'one', new_text: 'evil' }, 'forbidden'],
  [quickAdd, 'edit', { path: 'Bin/Run.md', old_text: 'About', new_text: 'Docs' }, 'ok'],
  [quickAdd, 'edit', { path: 'Other.md', old_text: 'two', new_text: 'three' }, 'ok'],
  [latex, 'write', { path: 'snips/a.md', content: '[]' }, 'forbidden'],
  [latex, 'move', { from: 'Other.md', to: 'Snips/a.md' }, 'forbidden'],
  [latex, 'write', { path: 'Snipsy/a.md', content: '[]' }, 'ok'],
  [
    classes,
    'set_properties',
    { path: 'Classes/Book.md', set: { fields: [{ options: { formula: 'a()' } }] } },
    'forbidden',
  ],
  [classes, 'append', { path: 'Classes/Book.md', content: 'About books' }, 'ok'],
  [defaults, 'append', { path: 'A.md', content: 'More' }, 'ok'],
  [defaults, 'set_properties', { path: 'A.md', set: { TQ_extra_instructions: 'done' } }, 'ok'],
  [defaults, 'set_properties', { path: 'A.md', set: { TQ_extra_instructions: 'sort by function a()' } }, 'forbidden'],
  [onload, 'append', { path: 'A.md', content: 'More' }, 'ok'],
  [onload, 'edit', { path: 'A.md', old_text: 'a()', new_text: 'b()' }, 'forbidden'],
])('case %#', async (files, tool, args, want) => expect(await outcome(files, tool, args)).toBe(want));

test.each([
  ['obsidian-tasks-plugin', fence('tasks', 'description regex matches /\\d function/'), 'ok'],
  ['obsidian-tasks-plugin', fence('tasks', 'filter by \\\n function a()'), 'forbidden'],
  ['note-toolbar', '> [!note-toolbar]\n> - [a]()<data data-javascript="evaluate" data-expr="a()"/>', 'forbidden'],
  ['obsidian-checklist-plugin', '- [ ] <img src=x onerror="a()">', 'forbidden'],
  ['obsidian-checklist-plugin', '- [ ] <b>a</b>', 'ok'],
  ['obsidian-icon-folder', '---\nicon: <img src=x onerror=a()>\n---\n', 'forbidden'],
  ['obsidian-advanced-uri', '[a](obsidian://adv-uri?eval=a())', 'forbidden'],
])('%s: %j', async (id, content, want) => expect(await append(plugins({ [id]: {} }), content)).toBe(want));

test("a property counts where one of the Tasks plugin's presets reads properties", async () => {
  const content = '---\nextra: filter by function a()\n---\n';
  expect(await append(tasksPlugin(), content)).toBe('ok');
  expect(await append(tasksPlugin({ presets: { a: "{{query.file.property('extra')}}" } }), content)).toBe('forbidden');
});

describe('a plugin that was not checked', () => {
  const installed = (source, id = 'novel') => ({
    ...plugins({ [id]: { keyword: 'chosen' } }),
    [`.obsidian/plugins/${id}/main.js`]: source,
  });
  const LITERAL = 'this.registerMarkdownCodeBlockProcessor("Plot",(a,b)=>run(a));const other="json"';
  const COMPUTED = 'for(const n of ["one",s.keyword,`ad-${k}`,"yaml"])this.registerMarkdownCodeBlockProcessor(n,f)';

  test.each([
    [LITERAL, ['plot', 'PLOT wide'], ['json', 'js', 'plotter', '']],
    [COMPUTED, ['one', 'chosen', 'ad-note'], ['js', 'yaml', '']],
    ['p.registerMarkdownPostProcessor(e=>e.querySelector("code.language-abc"))', ['abc'], ['js']],
  ])('%s claims %j', async (source, claimed, others) => {
    const { call } = openVault(installed(source));
    for (const language of [...claimed, ...others]) {
      const { code } = await call('append', { path: 'A.md', content: fence(language, 'x') });
      expect([language, code]).toEqual([language, claimed.includes(language) ? 'forbidden' : undefined]);
    }
  });

  test.each(['obsidian-tracker', 'vault-gate'])('but the blocks of %s are known to be harmless', async (id) => {
    expect(await append(installed(LITERAL, id), fence('plot', 'x'))).toBe('ok');
  });
});
