// Usage: node scripts/build.mjs [plugin | cli]
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const root = fileURLToPath(new URL('..', import.meta.url));
const require = createRequire(import.meta.url);

/** An esbuild plugin that supplies the module `name`. */
function virtualModule(name, load) {
  return {
    name,
    setup(builder) {
      builder.onResolve({ filter: new RegExp(`^${name}$`) }, () => ({ path: name, namespace: name }));
      builder.onLoad({ filter: /^/, namespace: name }, load);
    },
  };
}

const bridgeSource = virtualModule('bridge-source', () => ({
  contents: require('./bridge-source.cjs'),
  loader: 'text',
}));
/** markdown-it builds one to find bare URLs, which Obsidian's links never are. */
const noLinkify = virtualModule('linkify-it', () => ({ contents: 'export class LinkifyIt {}' }));
const obsidianMoment = virtualModule('moment', () => ({ contents: "module.exports = require('obsidian').moment;" }));

const assembly = {
  name: 'assembly',
  setup(builder) {
    builder.onLoad({ filter: /\.as$/ }, ({ path: file }) => ({
      contents: require('./assembly.cjs').compile(fs.readFileSync(file, 'utf8')),
    }));
  },
};
/** Obsidian's Moment has them all. */
const noLanguages = virtualModule('moment/min/locales', () => ({ contents: '' }));

/** The MCP SDK would bring a JSON Schema compiler that nothing here uses, and that builds code from text. */
const noSchemaCompiler = {
  name: 'no-schema-compiler',
  setup(builder) {
    builder.onResolve({ filter: /ajv-provider\.js$/ }, () => ({
      path: path.join(root, 'src/server/mcp/no-schemas.ts'),
    }));
  },
};

const TARGETS = {
  plugin: {
    file: 'main.js',
    // The largest file that Obsidian Sync carries on its standard plan.
    maxBytes: 5_000_000,
    options: {
      entryPoints: ['src/main.ts'],
      external: ['obsidian', 'electron'],
      plugins: [assembly, bridgeSource, noSchemaCompiler, noLinkify, obsidianMoment, noLanguages],
      minify: true,
      // Obsidian's renderer cannot import() Node's modules.
      supported: { 'dynamic-import': false },
    },
  },
  cli: {
    file: 'dist/cli.js',
    mode: 0o755,
    // unpdf comes without the character maps that Chinese, Japanese and Korean fonts need.
    copies: { 'dist/cmaps': 'node_modules/pdfjs-dist/cmaps' },
    options: {
      entryPoints: ['src/cli/main.ts'],
      external: ['unpdf'],
      plugins: [assembly, bridgeSource, noSchemaCompiler, noLinkify],
      banner: { js: '#!/usr/bin/env node' },
      // Names stay, so that a stack trace can be read.
      minifyWhitespace: true,
      minifySyntax: true,
      lineLimit: 500,
    },
  },
};

/** A comment with the licence of each package that has code in the bundle. Terms that several share appear once. */
function licences(metafile) {
  const [output] = Object.values(metafile.outputs);
  const files = Object.keys(output.inputs).filter((file) => output.inputs[file].bytesInOutput > 0);
  const folders = new Set(files.flatMap((file) => file.match(/^.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []));
  const holdersByTerms = new Map();
  for (const folder of [...folders].sort().map((relative) => path.resolve(root, relative))) {
    const { name, version } = JSON.parse(fs.readFileSync(path.join(folder, 'package.json'), 'utf8'));
    const file = fs.readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
    if (!file) throw new Error(`${name} is bundled, but has no licence file.`);
    const licence = plainText(fs.readFileSync(path.join(folder, file), 'utf8'));
    const start = Math.max(0, licence.search(/Permission (is|to)|Redistribution and use/));
    const terms = licence.slice(start);
    holdersByTerms.set(terms, [...(holdersByTerms.get(terms) ?? []), `${name} ${version}: ${licence.slice(0, start)}`]);
  }
  const notices = [...holdersByTerms].map(([terms, holders]) => [...holders, terms].join('\n'));
  return `\n/*!\nVault Gate is under the MIT licence. It includes these packages.\n\n${notices.join('\n\n')}\n*/\n`;
}

/** One line that fits in a comment. */
function plainText(text) {
  return text.replace(/[‘’]/g, "'").replace(/[“”]/g, '"').replaceAll('*/', '* /').replace(/\s+/g, ' ').trim();
}

/** One character past Latin-1 would double the memory that V8 holds the bundle in. esbuild leaves them in patterns. */
function escaped(code) {
  return code.replace(/\\[ -~]|\\?([\u0080-\uffff])/g, (kept, wide) =>
    wide ? `\\u${wide.charCodeAt(0).toString(16).padStart(4, '0')}` : kept,
  );
}

/** Changes with the source, this script and the packages, so that no build trusts the index that another one stored. */
function buildHash() {
  const sources = fs.readdirSync(path.join(root, 'src'), { recursive: true }).map((name) => path.join('src', name));
  const files = ['package-lock.json', 'scripts/build.mjs', ...sources.sort()].map((name) => path.join(root, name));
  const hash = createHash('sha256');
  for (const file of files) if (fs.statSync(file).isFile()) hash.update(fs.readFileSync(file));
  return hash.digest('hex');
}

async function buildTarget({ file, maxBytes = Infinity, mode, copies = {}, options }) {
  const { outputFiles, metafile } = await build({
    absWorkingDir: root,
    bundle: true,
    platform: 'node',
    format: 'cjs',
    target: 'node20',
    // Packages' ES modules can be tree-shaken, and their UMD builds cannot be bundled.
    mainFields: ['module', 'main'],
    // Its build for Node is larger, and reads debugging switches from the environment for every token.
    alias: { yaml: './node_modules/yaml/browser/index.js' },
    define: { BUILD_HASH: JSON.stringify(buildHash()) },
    legalComments: 'none',
    metafile: true,
    write: false,
    ...options,
  });
  const code = Buffer.from(escaped(outputFiles[0].text) + licences(metafile));
  if (code.length >= maxBytes) throw new Error(`${file} has ${code.length} bytes, and must stay under ${maxBytes}.`);

  // Renamed into place, so that a program that starts meanwhile never reads half a file.
  const target = path.join(root, file);
  const draft = `${target}.${process.pid}.tmp`;
  fs.mkdirSync(path.dirname(target), { recursive: true });
  fs.writeFileSync(draft, code, { mode });
  fs.renameSync(draft, target);
  for (const [to, from] of Object.entries(copies)) {
    fs.cpSync(path.join(root, from), path.join(root, to), { recursive: true, force: false });
  }
}

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(TARGETS);
try {
  const unknown = names.find((name) => !Object.hasOwn(TARGETS, name));
  if (unknown) throw new Error(`There is no target "${unknown}". Choose from: ${Object.keys(TARGETS).join(', ')}.`);
  await Promise.all(names.map((name) => buildTarget(TARGETS[name])));
} catch (error) {
  // esbuild has printed its own errors.
  if (!error.errors) console.error(error.message);
  process.exitCode = 1;
}
