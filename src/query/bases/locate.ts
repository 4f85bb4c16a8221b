import { GateError, invalidArgument, notFound } from '../../base/errors';
import { Pacer, runPaced } from '../../base/pace';
import { extensionOf } from '../../base/paths';
import type { Entry } from '../../index/entry';
import type { Reader } from '../../index/visible-index';
import { quote } from '../../markdown/choose';
import { codeBlocks } from '../../markdown/sections';
import { splitOnce } from '../link-text';
import { findName, noSuchView, parseBase, planOf, viewNames, type Base } from './base-file';
import type { Plan } from './plan';

const LISTED_VIEWS = 50;

/** A view of a base, and the names of the others in its file. */
export interface LocatedView {
  plan: Plan;
  /** What to pass as `view` for this one, and for each of its kind in the same file. */
  view?: string;
  views: string[];
}

/** A base inside a note: a code block or an embed. */
interface Embedded {
  /** `block 2`, or the embed as written, such as `Books.base#Author`. */
  label: string;
  line: number;
  /** The view that the embed names. */
  view?: string;
  load(): Base;
}

/** The view `name` of a `.base` file, or of a base within a note or canvas. `read` gives a visible file's text. */
export async function locateView(
  entry: Entry,
  name: string | undefined,
  reader: Reader,
  read: (path: string) => string,
): Promise<LocatedView> {
  const loadFile = ({ path }: Entry) => parseBase(read(path), path);
  if (extensionOf(entry.path) === 'base') {
    const base = loadFile(entry);
    const views = viewNames(base);
    return {
      plan: planOf(base, name),
      view: views[name ? findName(views, name) : 0],
      views: views.slice(0, LISTED_VIEWS),
    };
  }

  const embedded = await embeddedIn(entry, (target) => {
    const file = reader.resolve(target, entry.path);
    if (!file) throw notFound(target);
    return loadFile(file);
  });
  const views = embedded.slice(0, LISTED_VIEWS).map(({ label }) => label);
  const located = (found: Embedded, view?: string): LocatedView => ({
    plan: planOf(found.load(), view ?? found.view),
    view: view === undefined ? found.label : `${splitOnce(found.label, '#')[0]}#${view}`,
    views,
  });
  const [first] = embedded;
  if (!first)
    throw invalidArgument(`${quote(entry.path)} holds no base. Pass a .base file, or a note that embeds one.`);
  if (!name) return located(first);

  const find = (wanted: string, nameOf: (each: Embedded) => string) => embedded[findName(embedded.map(nameOf), wanted)];
  const exact = find(name, ({ label }) => label) ?? find(name, ({ view }) => view ?? '');
  if (exact) return located(exact);
  const [baseName, viewName] = splitOnce(name, '#');
  const named = find(baseName, ({ label }) => splitOnce(label, '#')[0]);
  if (named) return located(named, viewName);
  const pacer = new Pacer();
  for (const each of embedded.slice(0, LISTED_VIEWS)) {
    if (hasView(each, name)) return located(each, name);
    if (pacer.due()) await pacer.pause();
  }
  throw noSuchView(name, views);
}

async function embeddedIn({ text, note, path }: Entry, load: (target: string) => Base): Promise<Embedded[]> {
  const blocks = (await runPaced(codeBlocks(text)))
    .filter(({ info }) => info.trim().toLowerCase() === 'base')
    .map(({ content, line }, at) => ({
      label: `block ${at + 1}`,
      line,
      load: () => parseBase(content, `${path}, block ${at + 1}`),
    }));
  const embeds = note.links
    .filter(({ embed, target }) => embed && extensionOf(target) === 'base')
    .map(({ target, subpath, line }) => ({
      label: subpath ? `${target}#${subpath}` : target,
      line,
      view: subpath,
      load: () => load(target),
    }));
  return [...blocks, ...embeds].sort((a, b) => a.line - b.line);
}

/** A broken or missing base does not keep a note's other bases from being found. */
function hasView(embedded: Embedded, name: string): boolean {
  try {
    return findName(viewNames(embedded.load()), name) >= 0;
  } catch (error) {
    if (error instanceof GateError) return false;
    throw error;
  }
}
