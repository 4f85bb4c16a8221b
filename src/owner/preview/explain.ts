import { LIMITS } from '../../base/limits';
import { isNote, normalizePath } from '../../base/paths';
import type { Disk } from '../../disk/disk';
import { look } from '../../disk/scan';
import { makeEntry } from '../../index/make-entry';
import type { Access } from '../../policy/access';
import { tagDenial, type FileOperation } from '../../policy/rights';
import type { Explanation, Level, Verdict } from '../api';

/** The most that `may` lets an agent do with an existing file. Changing one needs read access too. */
export function levelOf(may: (operation: FileOperation) => boolean): Level {
  if (!may('read')) return 'hidden';
  return may('delete') ? 'delete' : may('write') ? 'write' : 'read';
}

/** What stops an operation on every path, if anything does. */
export function blanketDenial(access: Access, operation: FileOperation): string | undefined {
  if (!access.holds(`${operation}:notes`)) return `the agent lacks the scope ${operation}:notes`;
  return operation !== 'read' && access.readOnly ? 'read-only is on' : undefined;
}

/** Judges the file as it is on disk now, so it needs no index. */
export function explainPath(access: Access, disk: Disk, asked: string): Explanation {
  const path = normalizePath(asked);
  const place = disk.locate(path);
  const file =
    place && look(disk, place.path)?.kind !== 'folder'
      ? disk.read(place, isNote(place.path) ? LIMITS.noteBytes : -1)
      : 'gone';

  const byPath = (operation: FileOperation): Verdict => {
    const verdict = access.decide(operation, path);
    if (!verdict.allowed || !place || place.path === path) return verdict;
    const real = access.decide(operation, place.path);
    return real.allowed ? verdict : denied(`it is a link to ${JSON.stringify(place.path)}, and ${real.reason}`);
  };
  const byContent = (): string | undefined => {
    if (typeof file === 'object') return tagDenial(access, makeEntry(file, undefined));
    if (file !== 'gone') return file === 'hard link' ? 'it has several hard links' : 'it is not a regular file';
    return !place && look(disk, path) ? 'it is a link that leads out of the vault' : undefined;
  };
  const judge = (operation: FileOperation): Verdict => {
    const verdict = byPath(operation);
    const denial = blanketDenial(access, operation) ?? (verdict.allowed ? byContent() : undefined);
    if (denial !== undefined) return denied(denial);
    if (!verdict.allowed || operation === 'read' || byPath('read').allowed) return verdict;
    if (operation === 'delete') return denied('the agent may not read it');
    return { allowed: true, reason: `only to add new files, as the agent may not read here; ${verdict.reason}` };
  };
  const verdicts = { read: judge('read'), write: judge('write'), delete: judge('delete') };
  return { path, level: levelOf((operation) => verdicts[operation].allowed), ...verdicts };
}

function denied(reason: string): Verdict {
  return { allowed: false, reason };
}
