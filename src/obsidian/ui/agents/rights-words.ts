import type { FolderLevel, FolderNode, NamedLevel, Rights } from '../../../owner/api';
import { count, someOf } from '../words';

export const LEVEL_NAMES: Record<FolderLevel, string> = { hidden: 'Hidden', read: 'Read', write: 'Read and write' };

const some = (number: number): string => (number > 0 ? number.toLocaleString() : 'none');

/** Such as "Reads 2,939 notes, and can change 8." */
export function rightsInWords({ reach: { notes, others, deleteOnly, adds, addsUnseen }, asks }: Rights): string {
  const changes = notes.change + others.change;
  const sentences = [`Reads ${count(notes.read, 'note')}, and can change ${some(notes.change)}.`];
  if (others.read > 0)
    sentences.push(`Also reads ${count(others.read, 'other file')}, and can change ${some(others.change)}.`);
  if (deleteOnly > 0) sentences.push(`Can delete or move ${count(deleteOnly, 'file')} that it cannot edit.`);
  if (addsUnseen) sentences.push('Can add notes in places that it cannot read.');
  else if (adds && changes === 0) sentences.push('Can add new notes.');
  if ((adds || changes > 0) && (asks.write || asks.delete)) {
    const what = !asks.write ? 'deleting or moving' : asks.delete ? 'each change' : 'writing';
    sentences.push(`Asks you before ${what}.`);
  }
  return sentences.join(' ');
}

/** For a folder's row, where notes and other files count together. */
export function reachInBrief({ reach: { notes, others }, files, level }: FolderNode): string {
  const [read, change] = [notes.read + others.read, notes.change + others.change];
  if (read === 0)
    return level === 'hidden' || files === 0 ? count(files, 'file') : `Reads none of ${files.toLocaleString()}`;
  const reads = `Reads ${read.toLocaleString()}${read < files ? ` of ${files.toLocaleString()}` : ''}`;
  return change > 0 ? `${reads}, can change ${change.toLocaleString()}` : reads;
}

/** Whether the agent can do more in a folder than its level says, through a subfolder or a pattern. */
export function exceedsLevel({ reach: { notes, others }, level }: FolderNode): boolean {
  const measure = level === 'hidden' ? 'read' : 'change';
  return level !== 'write' && notes[measure] + others[measure] > 0;
}

export function folderName({ path, missing }: NamedLevel): string {
  return path === '' ? 'Whole vault' : `${path}${missing ? ' (not in the vault)' : ''}`;
}

/** Each folder under the level that it really has, such as "Read: Whole vault · Read and write: Inbox". */
export function levelsInWords({ named }: Rights): string {
  const shown = named.filter(({ path, allowed }) => path !== '' || allowed !== 'hidden');
  return (['read', 'write', 'hidden'] as const)
    .map((level) => ({ level, names: shown.filter(({ allowed }) => allowed === level).map(folderName) }))
    .flatMap(({ level, names }) => (names.length > 0 ? `${LEVEL_NAMES[level]}: ${someOf(names)}` : []))
    .join(' · ');
}
