// What each known plugin runs of the text in a vault. docs/runnable-code.md says how that was found out.
import { extensionOf, foldCase, nameOf } from '../base/paths';
import { parser } from './blocks';
import { isPlainLanguage } from './code-claims';
import { between, fenced, findWith, from, inProperties, prefixed, type Finder } from './code-finders';

/** The plugins whose source was checked, and this one. One that has no rule below runs nothing from the vault. */
export const CHECKED_PLUGINS: ReadonlySet<string> = new Set(
  `advanced-canvas agent-client better-export-pdf better-word-count breadcrumbs buttons calendar cmdr cmenu-plugin
  code-styler colored-text copilot darlal-switcher-plus datacore dataview easy-typing-obsidian editing-toolbar
  excalibrain file-explorer-note-count file-tree-alternative folder-notes highlightr-plugin homepage image-converter
  make-md mermaid-tools metadata-menu nldates-obsidian note-refactor-obsidian note-toolbar notebook-navigator
  obsidian-5e-statblocks obsidian-admonition obsidian-advanced-slides obsidian-advanced-uri obsidian-annotator
  obsidian-auto-link-title obsidian-banners obsidian-book-search-plugin obsidian-charts obsidian-checklist-plugin
  obsidian-citation-plugin obsidian-custom-frames obsidian-day-planner obsidian-dice-roller
  obsidian-dictionary-plugin obsidian-emoji-toolbar obsidian-enhancing-export obsidian-enhancing-mindmap
  obsidian-excalidraw-plugin obsidian-full-calendar obsidian-git obsidian-hider obsidian-hover-editor
  obsidian-icon-folder obsidian-importer obsidian-kanban obsidian-languagetool-plugin obsidian-latex-suite
  obsidian-leaflet-plugin obsidian-linter obsidian-livesync obsidian-local-rest-api obsidian-meta-bind-plugin
  obsidian-mind-map obsidian-minimal-settings obsidian-outliner obsidian-pandoc obsidian-quiet-outline
  obsidian-reminder-plugin obsidian-spaced-repetition obsidian-style-settings obsidian-tagfolder
  obsidian-tasks-plugin obsidian-textgenerator-plugin obsidian-tracker obsidian-zotero-desktop-connector
  obsidian42-brat omnisearch oz-image-plugin pdf-plus periodic-notes pretty-properties quickadd readwise-official
  realclaudian recent-files-obsidian remotely-save table-editor-obsidian tag-wrangler tasknotes templater-obsidian
  terminal text-extractor url-into-selection vault-gate various-complements`.split(/\s+/),
);

export interface PluginFacts {
  /** The file that is being judged. */
  path: string;
  /** The texts under a key at any depth of the settings, and the default: the owner may switch back. */
  setting: (key: string, standard?: string) => string[];
  isOn: (key: string) => boolean;
  /** Whether any text in the settings matches. */
  mentions: (pattern: RegExp) => boolean;
}

const language = (...names: string[]) => fenced((info) => names.some((name) => info.startsWith(name.toLowerCase())));
const only = (finder: Finder, pattern: RegExp): Finder =>
  function* (text) {
    return (yield* findWith(finder, text)).filter((code) => pattern.test(code));
  };
const everything: Finder = (text) => [text];

/**
 * For a file that a setting names, or one in a folder that it names. As in a link, `.md` and the folders above may be
 * left out. The path itself counts as code, so that no file can be moved there.
 */
function within(places: string[], path: string, ...finders: Finder[]): Finder[] {
  const file = `/${foldCase(path)}/`;
  const isNamed = places.some((place) => {
    const name = foldCase(
      place
        .trim()
        .replaceAll('\\', '/')
        .replace(/^\.?\/+|\/+$/g, ''),
    );
    if (name === '') return place.includes('/');
    return file.startsWith(`/${name}/`) || file.endsWith(`/${name}/`) || file.endsWith(`/${name}.md/`);
  });
  return isNamed ? [() => [path], ...finders] : [];
}

/** For plugins that put a Run button on code in many languages. */
const anyLanguage = [fenced((info) => !isPlainLanguage(info)), from(/<code\s[^<>]*class/i)];

/** The paragraphs that match once their escapes are decoded, in a text that has HTML at all. No tag spans two. */
function htmlWith(pattern: RegExp): Finder {
  const paragraphs = (text: string): string[] => parser.utils.unescapeAll(text).split(/\n{2,}/);
  return (text) => (/<[a-z]/i.test(text) ? paragraphs(text).filter((part) => pattern.test(part)) : []);
}

const ACTIVE_HTML = /[\s"'/](?:on[a-z]{3,30}|srcdoc)\s*=|javascript:|<(?:webview|object|embed)\b/i;

/** For plugins that put a note's HTML on the page without Obsidian's cleaning. */
const activeHtml = [between('<script', '</script>'), htmlWith(ACTIVE_HTML)];
/** For plugins that do so with a property, such as an icon. */
const activeProperties = only(inProperties(/<[a-z]/i), ACTIVE_HTML);

/** Rendering decodes `&lt;` and `\<`, and Templater runs the `<%+` commands that it finds in the rendered text. */
const templater: Finder = function* (text) {
  const commands = between('<%', '%>');
  const written = commands(text);
  const known = new Set(written);
  const closed = text.replace(/&(#\d+|#x[\da-f]+|lt|gt);?/gi, '&$1;');
  yield;
  const rendered = parser.utils.unescapeAll(closed);
  yield;
  return [...written, ...commands(rendered).filter((code) => !known.has(code) && /^<%[-_]?\s*[*~]?\+/.test(code))];
};

/** Placeholders are expressions too, and a backslash joins two lines. */
const TASKS_SCRIPT = /\bby\s+function|\{\{|\\[ \t]*$/im;
const READS_PROPERTY = /query\.file\.(?:property|frontmatter)/;

/** A placeholder, in the note or in a preset, can make instructions of any property of its note. */
function tasksProperties(isInSettings: boolean): Finder {
  return (text) => inProperties(isInSettings || READS_PROPERTY.test(text) ? /^/ : /TQ_extra_instructions/i)(text);
}

const BY_PLUGIN: Record<string, (facts: PluginFacts) => Finder[]> = {
  'templater-obsidian': () => [templater],
  dataview: ({ setting, isOn }) => [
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
  quickadd: ({ setting, path }) => [
    language('js quickadd'),
    between('{{MACRO:', '}}'),
    ...within([...setting('path'), ...setting('scriptPath')], path, language('js', 'javascript')),
  ],
  'obsidian-tasks-plugin': ({ mentions }) =>
    [language('tasks'), tasksProperties(mentions(READS_PROPERTY))].map((finder) => only(finder, TASKS_SCRIPT)),
  buttons: () => [language('button')],
  'obsidian-excalidraw-plugin': ({ setting, path }) => [
    inProperties(/excalidraw-onload-script/),
    ...within(
      [...setting('scriptFolderPath', 'Excalidraw/Scripts'), ...setting('startupScriptPath')],
      path,
      everything,
    ),
  ],
  'obsidian-latex-suite': ({ setting, path }) =>
    within([...setting('snippetsFileLocation'), ...setting('snippetVariablesFileLocation')], path, everything),
  // The names and saved views of a class are pasted into scripts, like the options of an `mdm` block.
  'metadata-menu': ({ setting, path }) => [
    language('mdm'),
    ...within(setting('classFilesPath'), path, inProperties(/^/), (text) =>
      text.split('\n').filter((line) => line.includes('::')),
    ),
  ],
  'obsidian-textgenerator-plugin': ({ setting, path }) => [
    language('tg'),
    from(/\{\{[~#\s]*(?:script|dataview)\b/),
    inProperties(/sanatization_/),
    ...within(setting('promptsPath', 'textgenerator/templates'), path, everything),
  ],
  'obsidian-zotero-desktop-connector': ({ setting, path }) => {
    const keys = ['templatePath', 'headerTemplatePath', 'annotationTemplatePath', 'footerTemplatePath'];
    return within(
      keys.flatMap((key) => setting(key)),
      path,
      everything,
    );
  },
  'obsidian-book-search-plugin': ({ setting, path }) => within(setting('templateFile'), path, from(/<%/)),
  'note-toolbar': ({ setting, path }) => [
    htmlWith(/\bdata-(?:javascript|dataview|js-engine|templater-obsidian)\b/i),
    ...within(setting('sourceFile'), path, everything),
  ],
  'pdf-plus': ({ setting, path }) => within(setting('vimrcPath'), path, everything),
  'easy-typing-obsidian': ({ setting, path }) =>
    /-rules\.json$/i.test(path) ? within(setting('rulesStoragePath'), path, everything) : [],
  copilot: ({ setting, path }) => within(setting('skills.folder', 'copilot/skills'), path, everything),
  // Its views hold scripts, and it shows an HTML file in a frame that has the app's rights.
  'make-md': ({ setting, path }) => {
    const folders = setting('spaceSubFolder').map((name) => `/${foldCase(name)}/`);
    const isRun =
      /^(?:mdb|mkit|html?)$/.test(extensionOf(path)) || folders.some((name) => `/${foldCase(path)}`.includes(name));
    return isRun ? within([nameOf(path)], path, everything) : [];
  },
  // An export puts the note's path into a shell command.
  'obsidian-enhancing-export': ({ path }) => (/\$[({]|`/.test(path) ? within([path], path) : []),
  'obsidian-advanced-uri': () => [only(between('obsidian://adv', '\n'), /[?&]eval=/)],
  'obsidian-annotator': () => [inProperties(/annotation-target/)],
  'obsidian-leaflet-plugin': () => [only(language('leaflet'), /command/i), ...activeHtml],
  'obsidian-5e-statblocks': () => activeHtml,
  'obsidian-advanced-slides': () => activeHtml,
  'obsidian-checklist-plugin': () => activeHtml,
  'obsidian-mind-map': () => activeHtml,
  omnisearch: ({ setting }) => (setting('displayTitle').length > 0 ? activeHtml : []),
  'obsidian-icon-folder': () => [activeProperties],
  'obsidian-banners': () => [activeProperties],
  'oz-image-plugin': () => activeHtml,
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

export const RULES: ReadonlyMap<string, (facts: PluginFacts) => Finder[]> = new Map(Object.entries(BY_PLUGIN));
