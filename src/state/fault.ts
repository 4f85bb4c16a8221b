import { diskFault, diskRemedy, systemCode } from '../base/errors';

const FULL = ['ENOSPC', 'EDQUOT'];

/** What the owner is told of a system error in the state folder. Undefined for any other failure. */
export function stateFault(stateDir: string, error: unknown): string | undefined {
  const code = systemCode(error);
  if (code === undefined) return undefined;
  // An error on a descriptor names no file.
  const { path = FULL.includes(code) ? stateDir : '' } = error as { path?: string };
  if (!path.startsWith(stateDir)) return undefined;
  const cause = `the disk refused a file in the state folder ${JSON.stringify(stateDir)}, as ${diskFault(code)}`;
  return `No change can be made or undone: ${cause}. You need to ${diskRemedy(code)}.`;
}
