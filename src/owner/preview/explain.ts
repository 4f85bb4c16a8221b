import { normalizePath } from '../../base/paths';
import type { PathOperation, Reason } from '../../base/reason';
import type { Disk } from '../../disk/disk';
import { look } from '../../disk/scan';
import type { Gate } from '../../gate/gate';
import type { Access } from '../../policy/access';
import type { Decision } from '../../policy/layer';
import type { Explanation, Level } from '../api';

/** The most that `may` lets an agent do with an existing file. Changing one needs read access too. */
export function levelOf(may: (operation: PathOperation) => boolean): Level {
  if (!may('read')) return 'hidden';
  return may('delete') ? 'delete' : may('write') ? 'write' : 'read';
}

/** What stops an operation on every path, if anything does. */
export function blanketDenial(access: Access, operation: PathOperation): Reason | undefined {
  const scope = `${operation}:notes`;
  if (!access.holds(scope)) return { kind: 'scope-missing', scope };
  return operation !== 'read' && access.readOnly ? { kind: 'read-only' } : undefined;
}

/** Opens the file as the agent's own `read` would. */
export async function explainPath(
  gate: Pick<Gate, 'open'>,
  access: Access,
  disk: Disk,
  asked: string,
): Promise<Explanation> {
  const path = normalizePath(asked);
  const real = disk.locate(path)?.path ?? path;
  const found = await gate.open(access, path);
  const unreadable = 'opened' in found ? undefined : (found.denial ?? whyNotServed(disk, path));

  const judge = (operation: PathOperation): Decision => {
    const blanket = blanketDenial(access, operation);
    if (blanket) return denied(blanket);
    const verdict = access.decide(operation, path);
    if (!verdict.allowed) return verdict;
    const atTarget = access.decide(operation, real);
    if (!atTarget.allowed) return denied({ kind: 'link', target: real, because: atTarget.reason });
    if (!unreadable) return verdict;
    if (access.allows('read', path) && access.allows('read', real)) return denied(unreadable);
    if (operation === 'delete') return denied({ kind: 'not-readable' });
    return { allowed: true, reason: { kind: 'drop-box', because: verdict.reason } };
  };
  const verdicts = { read: judge('read'), write: judge('write'), delete: judge('delete') };
  return { path, level: levelOf((operation) => verdicts[operation].allowed), ...verdicts };
}

/** Why what is at `path` is served to no agent, whatever the rules. Nothing is wrong with a folder or a free name. */
function whyNotServed(disk: Disk, path: string): Reason | undefined {
  const place = disk.locate(path);
  if (!place) return look(disk, path) && { kind: 'leaves-vault' };
  const file = look(disk, place.path)?.kind === 'folder' ? 'gone' : disk.read(place, -1);
  return file === 'hard link' ? { kind: 'hard-link' } : file === 'special' ? { kind: 'special-file' } : undefined;
}

function denied(reason: Reason): Decision {
  return { allowed: false, reason };
}
