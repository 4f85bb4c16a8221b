import { decodeInSteps } from '../base/bytes';
import type { Steps } from '../base/pace';
import { extensionOf } from '../base/paths';
import { claimsOf, type Claims } from './code-claims';
import { between, decodeEscapes, fenced, findWith, stringsIn, type Finder } from './code-finders';
import { CHECKED_PLUGINS, type PluginFacts, RULES } from './code-plugins';
import { findFrontmatter, readProperties } from './frontmatter';
import { textStart } from './lines';

/** An installed plugin. Its settings and source are read only when they are asked for. */
export interface Plugin {
  id: string;
  settings(): unknown;
  source<Result>(study: (source: string | undefined) => Result): Result;
}

const EXECUTABLE_TYPES = new Set(
  `js mjs cjs jsx ts mts cts tsx coffee wasm node py pyw pyc ipynb rb pl php lua tcl r sh bash zsh fish ksh csh command
  tool applescript scpt workflow terminal ps1 psm1 psd1 bat cmd vbs vbe jse wsf wsh hta ahk reg lnk url scf pif inf msc
  cpl exe com scr msi msix dll so dylib jar app appimage desktop run pkg deb rpm apk`.split(/\s+/),
);

/** Whether a plugin or the operating system would run a file of this type. */
export function isExecutableType(path: string): boolean {
  return EXECUTABLE_TYPES.has(extensionOf(path));
}

/** Gives the pieces of a file that one of these plugins might run. */
export function codeFinder(plugins: readonly Plugin[]): (path: string, content: string | Buffer) => Steps<string[]> {
  const known = plugins.flatMap((plugin) => {
    const rule = RULES.get(plugin.id);
    return rule ? { rule, facts: factsOf(plugin.settings()) } : [];
  });
  const unchecked = plugins.filter(({ id }) => !RULES.has(id) && !CHECKED_PLUGINS.has(id));
  const claimed = unchecked.length > 0 ? [claimedBlocks(unchecked)] : [];
  return function* (path, content) {
    const finders = [...new Set(known.flatMap(({ rule, facts }) => rule({ ...facts, path }))), ...claimed];
    if (finders.length === 0) return [];
    const text = typeof content === 'string' ? content : yield* decodeInSteps(content);
    const found: string[][] = [];
    for (const part of yield* renderedTexts(path, text.slice(textStart(text)))) {
      const lines = part.replace(/\r\n?/g, '\n');
      for (const finder of finders) {
        yield;
        found.push(yield* findWith(finder, lines));
      }
    }
    return found.flat();
  };
}

function claimedBlocks(plugins: readonly Plugin[]): Finder {
  let claims: Claims[] | undefined;
  return fenced((info) => {
    const [language = ''] = info.split(/\s/, 1);
    if (language === '') return false;
    claims ??= plugins.map((plugin) => plugin.source(claimsOf)(() => plugin.settings()));
    return claims.some((claim) => claim(language));
  });
}

function factsOf(settings: unknown): Omit<PluginFacts, 'path'> {
  const values: [key: string, value: unknown][] = [['', settings]];
  for (const [key, value] of values) {
    if (typeof value !== 'object' || value === null) continue;
    for (const [name, inner] of Object.entries(value))
      values.push([Array.isArray(value) ? key : `${key}.${name}`, inner]);
  }
  const under = (key: string): unknown[] => values.filter(([at]) => at.endsWith(`.${key}`)).map(([, value]) => value);
  const isText = (value: unknown): value is string => typeof value === 'string' && value !== '';
  return {
    setting: (key, standard) => [...new Set([standard, ...under(key)])].filter(isText),
    isOn: (key) => under(key).includes(true),
    mentions: (pattern) => values.some(([, value]) => isText(value) && pattern.test(value)),
  };
}

/** A file as saved, and the strings in its YAML or JSON, whose escapes could spell code. */
function* renderedTexts(path: string, text: string): Steps<string[]> {
  if (extensionOf(path) === 'canvas') {
    try {
      // Templater reads the file as saved, where a command may run from one card into the next.
      return [...(yield* stringsIn(JSON.parse(text))), ...between('<%', '%>')(text)];
    } catch {
      return [text];
    }
  }
  const frontmatter = findFrontmatter(text);
  if (!frontmatter) return [text];
  const { values, error } = readProperties(text, frontmatter);
  const yaml = text.slice(frontmatter.start, frontmatter.end);
  // Obsidian may read YAML that is past the limits here, so its escapes are decoded without a parse.
  return [text, ...(error === undefined ? yield* stringsIn(values) : [decodeEscapes(yaml)])];
}
