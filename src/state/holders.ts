import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import { systemCode } from '../base/errors';
import { safeName } from './files';

/** A name for one user of a lock, by which other processes can tell whether it has ended. */
export function newHolderName(): string {
  return `held-${process.pid}-${processSpace()}-${randomUUID()}`;
}

let space: string | undefined;

/** Process ids mean something only on one machine and, on Linux, within one container or sandbox. */
function processSpace(): string {
  space ??= safeName(`${os.hostname()} ${fromProc(() => fs.readlinkSync('/proc/self/ns/pid'))}`);
  return space;
}

function fromProc(read: () => string): string {
  try {
    return read();
  } catch {
    return '';
  }
}

/** True only when the process that chose this name has surely ended. */
export function hasEnded(holderName: string): boolean {
  const [, pid, holderSpace] = holderName.split('-');
  if (holderSpace !== processSpace()) return false;
  try {
    process.kill(Number(pid), 0);
  } catch (error) {
    return systemCode(error) === 'ESRCH';
  }
  // A killed process that its parent has not yet collected still answers to its id.
  return /\) Z [^)]*$/.test(fromProc(() => fs.readFileSync(`/proc/${pid}/stat`, 'utf8')));
}
