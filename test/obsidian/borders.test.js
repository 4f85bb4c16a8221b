import { execFileSync } from 'node:child_process';
import path from 'node:path';

const SDK = '@modelcontextprotocol/sdk/types.js';
const CONFINED = ['tools', 'query', 'search', 'markdown', 'policy'];
const OUT_OF_REACH = ['node:fs', 'fs/promises', 'node:child_process', 'obsidian', SDK, '../disk/disk', '../gate/gate'];

const REFUSED = [
  ...CONFINED.flatMap((folder) => [...OUT_OF_REACH, '../index/catalogue'].map((source) => [folder, source])),
  ['tools/afi', '../../disk/disk'],
  ['tools', '../view/../index/tables'],
  ['tools', '../view/view'],
  ...['policy', 'markdown'].flatMap((folder) => ['../index/entry', 'node:timers'].map((source) => [folder, source])),
  ...['gate', 'cli', 'owner', 'obsidian', 'obsidian/ui'].map((folder) => [folder, SDK]),
  ...['gate', 'cli', 'owner', 'server'].flatMap((folder) =>
    ['obsidian', '../obsidian/host'].map((source) => [folder, source]),
  ),
  ...['node:fs', '../../owner/service', '../../gate/gate', '../../policy/vault-policy'].map((source) => [
    'obsidian/ui',
    source,
  ]),
].map(([folder, source]) => [folder, `import { x } from '${source}';`]);
REFUSED.push(['tools', "export * from '../disk/disk';"], ['tools', "import type { X } from '../index/catalogue';"]);
REFUSED.push(['tools', "await import('node:fs');"]);
REFUSED.push(
  ['index', "import type { X } from '../search/search-index';"],
  ['changes', "import type { View } from '../view/view';"],
  ['base', "import type { Access } from '../policy/access';"],
  ...['view', 'changes', 'index', 'gate', 'server', 'obsidian'].map((folder) => [folder, "import fs from 'node:fs';"]),
);

const CIRCLES = [
  ['src/index/entry.ts', "import type { Tables } from './tables';"],
  ['src/markdown/probe.ts', "import type { Access } from '../policy/access';"],
];

const ALLOWED = [
  ['tools', "import type { View } from '../view/view';"],
  ['tools', "import type { Entry } from '../index/entry';"],
  ['server', `import { x } from '${SDK}';`],
  ['obsidian', "import { x } from 'obsidian';"],
  ['obsidian/ui', "import { x } from '../../owner/api';"],
  ['obsidian/ui', "import { x } from '../../paths';"],
  ['disk', "import fs from 'node:fs';"],
];

// The project's own configuration, in a process that can load it. The borders need no types, so none are worked out.
const LINT = `
  import { ESLint } from 'eslint';
  const eslint = new ESLint({
    overrideConfig: { languageOptions: { parserOptions: { projectService: false } } },
    ruleFilter: ({ ruleId }) => ['no-restricted-imports', 'no-restricted-syntax', 'layout/no-circle'].includes(ruleId),
  });
  const verdicts = {};
  for (const [folder, code] of JSON.parse(process.argv[1])) {
    const [{ messages }] = await eslint.lintText(code, { filePath: folder.endsWith('.ts') ? folder : 'src/' + folder + '/probe.ts' });
    verdicts[folder + code] = messages.map(({ ruleId, message }) => ruleId ?? message);
  }
  console.log(JSON.stringify(verdicts));`;

let verdicts;
beforeAll(() => {
  const args = ['--input-type=module', '-e', LINT, JSON.stringify([...REFUSED, ...CIRCLES, ...ALLOWED])];
  verdicts = JSON.parse(execFileSync(process.execPath, args, { cwd: path.resolve(__dirname, '../..') }));
});

test.each(REFUSED)('%s/ may not: %s', (folder, code) => {
  expect(verdicts[folder + code]).toContainEqual(expect.stringMatching(/^no-restricted-/));
});

test.each(CIRCLES)('%s would close a circle: %s', (file, code) => {
  expect(verdicts[file + code]).toContain('layout/no-circle');
});

test.each(ALLOWED)('%s/ may: %s', (folder, code) => {
  expect(verdicts[folder + code]).toEqual([]);
});
