import { endsLine, isAppend, NOTHING, sharedStart, startsWith } from '../base/bytes';
import { LIMITS } from '../base/limits';
import type { Disk } from '../disk/disk';
import type { Step } from './change';

/**
 * How much of a step the disk shows. `foreign` means bytes that neither the step, a crash in it, nor another program's
 * appending could leave. `restored` is the file without the step, and with the lines that others have appended.
 */
export type StepState =
  | { is: 'absent' | 'made' | 'foreign'; restored?: undefined }
  | { is: 'made' | 'torn'; bytes: Buffer; restored: Buffer };

export function stateOf(disk: Disk, step: Step): StepState {
  if (step.kind === 'move') {
    const [source, target] = [step.path, step.to].map((path) => disk.locateExactly(path));
    return { is: !source === !target ? 'foreign' : source ? 'absent' : 'made' };
  }
  const located = disk.locateExactly(step.path);
  if (!located) return { is: step.kind === 'create' ? 'absent' : step.kind === 'delete' ? 'made' : 'foreign' };
  const file = disk.read(located, 2 * LIMITS.fileBytes);
  const bytes = typeof file === 'object' ? file.bytes : undefined;
  if (!bytes) return { is: 'foreign' };
  if (step.kind === 'delete') {
    if (startsWith(bytes, step.before)) return { is: 'absent' };
    // A rollback that was itself cut short has made the file anew, but not filled it.
    return startsWith(step.before, bytes) ? { is: 'torn', bytes, restored: step.before } : { is: 'foreign' };
  }
  if (step.kind === 'update') return stateOfUpdate(bytes, step.before, step.after);
  const state = stateOfUpdate(bytes, NOTHING, step.after);
  if (state.is !== 'absent') return state;
  return bytes.length === 0 ? { is: 'torn', bytes, restored: NOTHING } : { is: 'foreign' };
}

export function stateOfUpdate(bytes: Buffer, before: Buffer, after: Buffer): StepState {
  const found = (is: 'made' | 'torn', ...others: Buffer[]): StepState => ({
    is,
    bytes,
    restored: Buffer.concat([before, ...others]),
  });
  if (bytes.equals(after)) return found('made');
  if (bytes.equals(before)) return { is: 'absent' };
  const [shorter, longer] = after.length < before.length ? [after, before] : [before, after];
  if (bytes.length <= longer.length && isMixture(bytes, shorter, longer)) return found('torn');
  const rest = bytes.subarray(longer.length);
  if (startsWith(bytes, longer)) return longer === after ? found('made', rest) : { is: 'absent' };
  if (startsWith(bytes, shorter)) {
    const tail = bytes.subarray(shorter.length);
    const room = longer.length - shorter.length;
    const around = (at: number): Buffer[] => [tail.subarray(0, at), tail.subarray(at + room)];
    const reserved = room > 0 ? tail.indexOf(Buffer.alloc(room)) : -1;
    if (reserved !== -1) return found('torn', ...around(reserved));
    if (isAppend(before, after)) {
      const lineEnd = tail.indexOf(Buffer.concat([Buffer.from('\n'), after.subarray(before.length)]));
      if (lineEnd !== -1) return found('made', ...around(lineEnd + 1));
    }
    if (shorter === before) return { is: 'absent' };
    if (endsLine(after)) return found('made', tail);
  }
  return isMixture(bytes.subarray(0, longer.length), shorter, longer) ? found('torn', rest) : { is: 'foreign' };
}

/** Whether writing one version over the other in place, and stopping part-way, could leave `bytes`. */
function isMixture(bytes: Buffer, shorter: Buffer, longer: Buffer): boolean {
  if (bytes.length < shorter.length) return false;
  for (let at = sharedStart(bytes, longer); at < bytes.length; at++) {
    if (bytes[at] !== (shorter[at] ?? 0) && bytes[at] !== longer[at]) return false;
  }
  return true;
}
