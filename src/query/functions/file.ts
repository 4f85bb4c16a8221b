import { foldCase, isWithin, parentOf } from '../../base/paths';
import { isTagWithin } from '../../markdown/tags';
import { COST } from '../budget';
import type { Vault } from '../context';
import { linkTo } from '../link-text';
import { keyIn, propertyName } from '../properties';
import { toText } from '../render';
import { FileValue, type LinkValue, type List, type Value } from '../values';
import { reference, spread, text, type Definitions } from './signature';

const foldedParent = rememberingLast(foldCase);
const foldedFolder = rememberingLast((name) => foldCase(name.split(/[\\/]/).filter(Boolean).join('/')));

export const FILE_FUNCTIONS: Definitions<FileValue> = {
  asLink: [0, 1, asLink],
  asFile: [0, 0, (file) => file],
  hasLink: [1, 1, hasLink],
  hasProperty: [1, 1, ({ entry }, [name], vault) => keyIn(entry.note, propertyName(text(name, vault))) !== undefined],
  hasTag: [1, Infinity, hasTag],
  inFolder: [1, 1, inFolder],
};

export const LINK_FUNCTIONS: Definitions<LinkValue> = {
  asFile: [0, 0, (link, _, vault) => fileOf(link, vault)],
  linksTo: [1, 1, (link, args, vault) => hasLink(fileOf(link, vault), args, vault)],
};

/** The visible file that a value names, if any. */
export function fileOf(value: Value, vault: Vault): FileValue | null {
  const found = reference(value, vault);
  const entry = found && vault.graph.resolve(found);
  return entry ? new FileValue(entry) : null;
}

function asLink({ entry }: FileValue, [display = null]: List, vault: Vault): LinkValue {
  return linkTo(entry, display === null ? undefined : toText(display, vault.budget));
}

function hasLink(file: FileValue | null, [other]: List, vault: Vault): boolean {
  const target = reference(other, vault);
  return file !== null && target !== null && vault.graph.hasLink(file.entry, target);
}

function hasTag({ entry }: FileValue, args: List, vault: Vault): boolean {
  const { tags } = entry.note;
  if (tags.length === 0) return false;
  for (const wanted of spread(args, vault)) {
    const name = text(wanted, vault);
    const parent = name.startsWith('#') ? name.slice(1) : name;
    vault.budget.spend(tags.length * (COST.call + name.length / 4));
    for (const tag of tags) if (isTagWithin(tag, parent)) return true;
  }
  return false;
}

function inFolder({ entry }: FileValue, [folder = null]: List, vault: Vault): boolean {
  if (folder === null) return false;
  const name = text(folder, vault);
  return isWithin(foldedParent(parentOf(entry.path)), foldedFolder(name));
}

/** Rows come in path order and ask about the same folder, so most calls repeat the one before. */
function rememberingLast(compute: (text: string) => string): (text: string) => string {
  let [last, result] = ['', compute('')];
  return (text) => (text === last ? result : (result = compute((last = text))));
}
