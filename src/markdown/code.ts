import { extensionOf, foldCase, isWithin } from '../base/paths';
import { parser } from './blocks';
import { between, fenced, type Finder, from, prefixed } from './code-finders';
import { findFrontmatter, readProperties } from './frontmatter';
import { textStart } from './lines';

/** A plugin's text setting, as a list of its default and the configured value: the owner may switch back. */
type Setting = (key: string, standard: string) => string[];
type Switch = (key: string) => boolean;

const language = (...names: string[]) => fenced((info) => names.some((name) => info.startsWith(name.toLowerCase())));
const only =
  (finder: Finder, pattern: RegExp): Finder =>
  (text) =>
    finder(text).filter((code) => pattern.test(code));

/** For plugins that put a Run button on code in many languages. */
const anyLanguage = [
  fenced(
    (info) => !/^(?:$|(?:text|txt|plain|md|markdown|yaml|csv|diff|base|mermaid|query|dataview|tasks)$)/.test(info),
  ),
  from(/<code\s[^<>]*class/i),
];

/** Rendering decodes `&lt;` and `\<`, and Templater runs the `<%+` commands that it finds in the rendered text. */
const templater: Finder = (text) => {
  const commands = between('<%', '%>');
  const written = commands(text);
  const known = new Set(written);
  const rendered = parser.utils.unescapeAll(text.replace(/&(#\d+|#x[\da-f]+|lt|gt);?/gi, '&$1;'));
  return [...written, ...commands(rendered).filter((code) => !known.has(code) && /^<%[-_]?\s*[*~]?\+/.test(code))];
};

const PLUGINS: Record<string, (setting: Setting, path: string, isOn: Switch) => Finder[]> = {
  'templater-obsidian': () => [templater],
  dataview: (setting, _path, isOn) => [
    language(...setting('dataviewJsKeyword', 'dataviewjs')),
    ...setting('inlineJsQueryPrefix', '$=').map(prefixed),
    // A query's result is rendered as Markdown, so with JavaScript on, a query can spell a script out of strings.
    ...(isOn('enableDataviewJs')
      ? [language('dataview'), ...setting('inlineQueryPrefix', '=').map((prefix) => only(prefixed(prefix), /^`/))]
      : []),
  ],
  // `dc.require` also loads plain script blocks from other notes.
  datacore: () => [language('datacore'), fenced((info) => /^(?:[jt]sx?|javascript|typescript)\b/.test(info))],
  'js-engine': () => [language('js-engine')],
  'obsidian-meta-bind-plugin': () => [language('meta-bind-js', 'meta-bind-button')],
  quickadd: () => [language('js quickadd'), between('{{MACRO:', '}}')],
  // Placeholders are expressions too, and a backslash joins lines in the middle of a word.
  'obsidian-tasks-plugin': () => [only(language('tasks'), /function|\{\{|\\/i), from(/TQ_extra_instructions/)],
  buttons: () => [language('button')],
  'obsidian-excalidraw-plugin': (setting, path) => {
    const scripts = [...setting('scriptFolderPath', 'Excalidraw/Scripts'), ...setting('startupScriptPath', '')];
    const isScript = scripts.some((place) => {
      const folded = foldCase(place.replace(/^\/|\/$/g, ''));
      return isWithin(foldCase(path), folded) || foldCase(path) === `${folded}.md`;
    });
    return [isScript ? (text) => [`${path}\n${text}`] : from(/excalidraw-onload-script/)];
  },
  'obsidian-chartsview-plugin': () => [language('chartsview')],
  'obsidian-react-components': () => [language('jsx'), prefixed('jsx:'), prefixed('jsx-')],
  emera: () => [language('emera', 'emjs', 'emmd'), prefixed('emera:'), prefixed('emjs:')],
  run: () => [from(/%%\s*run\s+start/)],
  'execute-code': () => anyLanguage,
  'code-emitter': () => anyLanguage,
  'execute-python': () => anyLanguage,
  'fix-require-modules': () => anyLanguage,
  modules: () => anyLanguage,
  runjs: () => anyLanguage,
  runsh: () => anyLanguage,
};

/** The ids of the plugins known to run code that they find in notes. CustomJS and its like run script files only. */
export const CODE_PLUGINS: readonly string[] = Object.keys(PLUGINS);

const EXECUTABLE_TYPES = new Set(
  `js mjs cjs jsx ts mts cts tsx coffee wasm node py pyw pyc ipynb rb pl php lua tcl r sh bash zsh fish ksh csh command
  tool applescript scpt workflow terminal ps1 psm1 psd1 bat cmd vbs vbe jse wsf wsh hta ahk reg lnk url scf pif inf msc
  cpl exe com scr msi msix dll so dylib jar app appimage desktop run pkg deb rpm apk`.split(/\s+/),
);

/** Whether a plugin or the operating system would run a file of this type. */
export function isExecutableType(path: string): boolean {
  return EXECUTABLE_TYPES.has(extensionOf(path));
}

/** The pieces of a file that an installed plugin might run. `plugins` maps each id to its parsed `data.json`. */
export function runnableCode(path: string, text: string, plugins: ReadonlyMap<string, unknown>): string[] {
  const finders = Object.entries(PLUGINS).flatMap(([id, findersOf]) => {
    if (!plugins.has(id)) return [];
    const data = plugins.get(id) as Record<string, unknown> | null | undefined;
    const setting: Setting = (key, standard) =>
      [...new Set([standard, data?.[key]])].filter(
        (value): value is string => typeof value === 'string' && value !== '',
      );
    return findersOf(setting, path, (key) => data?.[key] === true);
  });
  if (finders.length === 0) return [];
  return renderedTexts(path, text.slice(textStart(text))).flatMap((part) => {
    const lines = part.replace(/\r\n?/g, '\n');
    return [...new Set(finders)].flatMap((find) => find(lines));
  });
}

/** A file as saved, and the strings in its YAML or JSON, whose escapes could spell code. */
function renderedTexts(path: string, text: string): string[] {
  if (extensionOf(path) === 'canvas') {
    try {
      // Templater reads the file as saved, where a command may run from one card into the next.
      return [...stringsIn(JSON.parse(text)), ...between('<%', '%>')(text)];
    } catch {
      return [text];
    }
  }
  const frontmatter = findFrontmatter(text);
  if (!frontmatter) return [text];
  const { values, error } = readProperties(text, frontmatter);
  const yaml = text.slice(frontmatter.start, frontmatter.end);
  // Obsidian may read YAML that is past the limits here, so its escapes are decoded without a parse.
  return [text, ...(error === undefined ? stringsIn(values) : [decodeEscapes(yaml)])];
}

function decodeEscapes(yaml: string): string {
  return yaml.replace(/\\(?:x[\da-f]{2}|u[\da-f]{4}|U[\da-f]{8}|\r?\n\s*|[nr])/gi, (escape) =>
    /^\\[xu]/i.test(escape) ? String.fromCharCode(parseInt(escape.slice(2), 16)) : /^\\[nr]/.test(escape) ? '\n' : '',
  );
}

/** Each text value, and each name followed by its value. */
function stringsIn(root: unknown): string[] {
  const strings: string[] = [];
  const waiting: [string, unknown][] = [['', root]];
  for (const [name, value] of waiting) {
    if (typeof value === 'string') strings.push(`${name}:\n${value}`);
    else if (typeof value === 'object' && value !== null) {
      strings.push(name);
      for (const [key, item] of Object.entries(value)) waiting.push([Array.isArray(value) ? '' : key, item]);
    }
  }
  return strings;
}
