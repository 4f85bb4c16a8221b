import js from '@eslint/js';
import obsidianmd from 'eslint-plugin-obsidianmd';
import { defineConfig, globalIgnores } from 'eslint/config';
import globals from 'globals';
import tseslint from 'typescript-eslint';
import { borders } from './scripts/borders.mjs';
import { stepsAreRun } from './scripts/steps-are-run.mjs';

const COMMAND_LINE_ONLY = ['src/cli/**', 'src/clients/bridge-entry.ts', 'src/server/mcp/{bridge,stdio}.ts'];

const isForPackage = ({ files }) => files?.flat().includes('package.json');
const directoryRules = obsidianmd.configs.recommended.filter((entry) => !isForPackage(entry));
const [, ...bannedImports] = directoryRules.findLast(({ rules }) => rules?.['@typescript-eslint/no-restricted-imports'])
  .rules['@typescript-eslint/no-restricted-imports'];

export default defineConfig(
  globalIgnores(['main.js', 'dist', 'coverage', 'reports', '.stryker-tmp', 'sample-vault', 'test/fixtures']),
  {
    name: 'tests and scripts',
    files: ['**/*.{js,mjs,cjs}'],
    extends: [js.configs.recommended],
    languageOptions: { globals: globals.node },
    rules: { 'no-unused-vars': ['error', { ignoreRestSiblings: true }] },
  },
  {
    name: 'tests, some of which run functions in a page',
    files: ['test/**/*.{js,mjs,cjs}'],
    languageOptions: { globals: { ...globals.jest, window: 'readonly', document: 'readonly' } },
  },
  {
    name: 'TypeScript',
    files: ['{src,test/host}/**/*.ts'],
    extends: [js.configs.recommended, tseslint.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
    rules: {
      '@typescript-eslint/no-unused-vars': ['error', { argsIgnorePattern: '^_', ignoreRestSiblings: true }],
      '@typescript-eslint/require-await': 'off',
    },
  },
  {
    name: 'what ships in main.js',
    files: ['src/**/*.ts'],
    ignores: COMMAND_LINE_ONLY,
    extends: [directoryRules],
    // `moment` comes with the `obsidian` package, and the build points it at the running app's own copy.
    settings: { 'import/core-modules': ['moment'] },
    rules: {
      '@typescript-eslint/no-restricted-imports': ['error', ...bannedImports.filter(({ name }) => name !== 'moment')],
      // The compiler checks names, and knows the global types too.
      'no-undef': 'off',
      'obsidianmd/ui/sentence-case': [
        'warn',
        { enforceCamelCaseLower: true, ignoreWords: ['MCP', 'OAuth'], ignoreRegex: ['Vault Gate'] },
      ],
    },
  },
  {
    name: 'source',
    files: ['src/**/*.ts'],
    linterOptions: { noInlineConfig: true },
    plugins: { pacing: { rules: { 'steps-are-run': stepsAreRun } } },
    rules: {
      'pacing/steps-are-run': 'error',
      'no-restricted-syntax': [
        'error',
        { selector: 'ImportExpression', message: "Import statically: Obsidian's renderer cannot import() modules." },
      ],
    },
  },
  {
    name: 'bundled libraries that are set up on first use, where the build turns import() into a call',
    files: ['src/changes/periodic-notes.ts', 'src/query/tasks/dates.ts'],
    rules: { 'no-restricted-syntax': 'off', 'import/no-extraneous-dependencies': 'off' },
  },
  {
    name: "the SDK's low-level server, which lists each caller's own tools",
    files: ['src/server/mcp/endpoint.ts'],
    rules: { '@typescript-eslint/no-deprecated': ['warn', { allow: ['Server'] }] },
  },
  {
    name: "the configuration folder's usual name, for when Obsidian is not there to ask",
    files: ['src/disk/config.ts'],
    rules: { 'obsidianmd/hardcoded-config-path': 'off' },
  },
  { files: ['src/cli/**/*.ts'], rules: { 'no-restricted-syntax': 'off' } },
  {
    name: 'manifest',
    files: ['manifest.json'],
    languageOptions: { parser: tseslint.parser, parserOptions: { extraFileExtensions: ['.json'] } },
    plugins: { obsidianmd },
    rules: { 'obsidianmd/validate-manifest': 'error' },
  },
  obsidianmd.configs.recommended.filter(isForPackage),
  borders,
);
