// Who may import what. A tool cannot forget a check, because nothing that it can import reaches a file.
import { noCircle } from './no-circle.mjs';

const folder = (names) => `^\\.\\./(.*/)?(${names})/`;

/** A folder imports only from its own row and the rows below it, types included. */
const ROWS = [
  ['obsidian', 'cli'],
  ['owner', 'clients'],
  ['server'],
  ['gate'],
  ['tools'],
  ['view'],
  ['changes'],
  ['search', 'query', 'hiding'],
  ['index'],
  ['journal', 'audit', 'settings', 'embedding'],
  ['policy', 'disk', 'markdown', 'state'],
  ['base'],
];

/** Only disk/ opens a vault's files. The others keep the state folder and the settings file, read models, or install the plugin. */
const USES_FS = ['disk', 'state', 'journal', 'audit', 'settings', 'embedding', 'hiding', 'cli'];

const FS = { regex: '^(node:)?fs(/|$)', message: "Only disk/ opens a vault's files." };
const SDK = { regex: '^@modelcontextprotocol/', message: 'Only server/ imports the MCP SDK.' };
const OBSIDIAN = {
  regex: `^(obsidian|electron)(/|$)|${folder('obsidian')}`,
  message: 'Only obsidian/ and main.ts know of Obsidian.',
};
const SYSTEM = {
  regex: '^(node:)?(fs|child_process|cluster|dgram|dns|https?|http2|module|net|os|process|tls|vm|worker_threads)(/|$)',
  message: 'This folder has no access to the system.',
};
const AUTHORITY = {
  regex: folder('disk|state|hiding|settings'),
  message: "This folder reaches files only through the caller's view.",
};
const CATALOGUE = {
  regex: '^\\.\\.?/(.*/)?index/(catalogue|tables|visible-files)$',
  message: "The catalogue holds hidden files. Use the caller's view.",
};
const HANDED_IN = {
  regex: folder('view|changes|index|journal|audit'),
  allowTypeImports: true,
  message: 'The dispatch hands these in. Import their types only.',
};
const IMPURE = {
  regex: '^(node:)?timers(/|$)',
  message: 'policy/ and markdown/ are pure.',
};
const BEHIND_OWNER = {
  regex: `^(\\.\\./){2,}(${ROWS.slice(2, -1).flat().join('|')}|cli|owner(?!/api$))/`,
  message: 'The interface reaches the rest only through owner/api.',
};

const CONFINED = [SYSTEM, AUTHORITY];
const MORE = {
  tools: [...CONFINED, CATALOGUE, HANDED_IN],
  query: [...CONFINED, CATALOGUE],
  search: [...CONFINED, CATALOGUE],
  policy: [...CONFINED, IMPURE],
  markdown: [...CONFINED, IMPURE],
};

function patternsOf(name, above) {
  return [
    above.length > 0 && { regex: folder(above.join('|')), message: `${name}/ uses only the folders below it.` },
    name !== 'server' && SDK,
    name !== 'obsidian' && OBSIDIAN,
    !USES_FS.includes(name) && FS,
    ...(MORE[name] ?? []),
  ].filter(Boolean);
}

const border = (files, patterns) => ({
  name: `border of ${files}`,
  files: [files],
  rules: { 'no-restricted-imports': ['error', { patterns }] },
});

/** The last entry that matches a file decides. */
export const borders = [
  {
    name: 'no circle of imports',
    files: ['src/**/*.ts'],
    plugins: { layout: { rules: { 'no-circle': noCircle } } },
    rules: { 'layout/no-circle': 'error' },
  },
  {
    name: 'every file is in a folder of the layout',
    files: ['src/**/*.ts'],
    ignores: ['src/main.ts', ...ROWS.flat().map((name) => `src/${name}/**`)],
    rules: { 'no-restricted-syntax': ['error', { selector: 'Program', message: 'Put this in a folder of ROWS.' }] },
  },
  ...ROWS.flatMap((row, at) =>
    row.map((name) => border(`src/${name}/**/*.ts`, patternsOf(name, ROWS.slice(0, at).flat()))),
  ),
  border('src/main.ts', [SDK, FS]),
  border('src/obsidian/ui/**/*.ts', [SDK, SYSTEM, BEHIND_OWNER]),
];
