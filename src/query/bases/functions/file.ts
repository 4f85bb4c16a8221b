import { foldCase, isWithin, parentOf } from '../../../base/paths';
import { isTagWithin } from '../../../markdown/tags';
import { COST } from '../../budget';
import type { QueryContext } from '../../context';
import { linkTo } from '../../link-text';
import { toText } from '../../output';
import { keyIn, propertyName } from '../../properties';
import { FileValue, type LinkValue, type List, type Value } from '../../values';
import { reference, spread, text, type Definitions } from './signature';

const foldedParent = rememberingLast(foldCase);
const foldedFolder = rememberingLast((name) => foldCase(name.split(/[\\/]/).filter(Boolean).join('/')));

export const FILE_FUNCTIONS: Definitions<FileValue> = {
  asLink: [0, 1, asLink],
  asFile: [0, 0, (file) => file],
  hasLink: [1, 1, hasLink],
  hasProperty: [1, 1, ({ entry }, [name], query) => keyIn(entry.note, propertyName(text(name, query))) !== undefined],
  hasTag: [1, Infinity, hasTag],
  inFolder: [1, 1, inFolder],
};

export const LINK_FUNCTIONS: Definitions<LinkValue> = {
  asFile: [0, 0, (link, _, query) => fileOf(link, query)],
  linksTo: [1, 1, (link, args, query) => hasLink(fileOf(link, query), args, query)],
};

/** The visible file that a value names, if any. */
export function fileOf(value: Value, query: QueryContext): FileValue | null {
  const found = reference(value, query);
  const entry = found && query.graph.resolve(found);
  return entry ? new FileValue(entry) : null;
}

function asLink({ entry }: FileValue, [display = null]: List, query: QueryContext): LinkValue {
  return linkTo(entry, display === null ? undefined : toText(display, query.budget));
}

function hasLink(file: FileValue | null, [other]: List, query: QueryContext): boolean {
  const target = reference(other, query);
  return file !== null && target !== null && query.graph.hasLink(file.entry, target);
}

function hasTag({ entry }: FileValue, args: List, query: QueryContext): boolean {
  const { tags } = entry.note;
  if (tags.length === 0) return false;
  for (const wanted of spread(args, query)) {
    const name = text(wanted, query);
    const parent = name.startsWith('#') ? name.slice(1) : name;
    query.budget.spend(tags.length * (COST.call + name.length / 4));
    for (const tag of tags) if (isTagWithin(tag, parent)) return true;
  }
  return false;
}

function inFolder({ entry }: FileValue, [folder = null]: List, query: QueryContext): boolean {
  if (folder === null) return false;
  const name = text(folder, query);
  return isWithin(foldedParent(parentOf(entry.path)), foldedFolder(name));
}

/** Rows come in path order and ask about the same folder, so most calls repeat the one before. */
function rememberingLast(compute: (text: string) => string): (text: string) => string {
  let [last, result] = ['', compute('')];
  return (text) => (text === last ? result : (result = compute((last = text))));
}
