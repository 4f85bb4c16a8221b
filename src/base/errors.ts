import type { Reason } from './reason';

export type ErrorCode =
  | 'unauthorized'
  | 'forbidden'
  | 'throttled'
  | 'not_found'
  | 'acl_denied'
  | 'invalid_path'
  | 'invalid_argument'
  | 'conflict'
  | 'too_large'
  | 'declined'
  | 'unsupported'
  | 'internal';

/** The one error type. `message` and `details` go to the caller; `denial` is for the owner alone. */
export class GateError extends Error {
  /** Why the caller may not do this. With one, the audit log says `acl_denied` in place of `not_found`. */
  denial?: Reason;
  /** The path that the refusal is about, where that may not be the last one that the call named. For the audit log. */
  subject?: string;

  constructor(
    readonly code: ErrorCode,
    message: string,
    readonly details: Record<string, unknown> = {},
  ) {
    super(message);
  }

  toJSON(): { code: ErrorCode; message: string } {
    return { code: this.code, message: this.message, ...this.details };
  }
}

/** The one constructor for missing and hidden paths, so that the caller cannot tell them apart. */
export function notFound(path: string, denial?: Reason): GateError {
  const fact = path === '@active' ? 'No note is open in Obsidian' : `Nothing is at ${JSON.stringify(path)}`;
  const message = `${fact}. Use list or search to find the right path.`;
  return Object.assign(new GateError('not_found', message, { path }), { denial });
}

export function invalidArgument(message: string, details?: Record<string, unknown>): GateError {
  return new GateError('invalid_argument', message, details);
}

/** The `code` of a Node system error, such as `ENOENT`. */
export function systemCode(error: unknown): string | undefined {
  const code = (error as { code?: unknown } | null)?.code;
  return typeof code === 'string' && /^(E[A-Z]+|UNKNOWN)$/.test(code) ? code : undefined;
}

export function messageOf(error: unknown): string {
  return (error as Partial<Error> | null)?.message ?? String(error);
}

/** Something changed between the checks and the act. The dispatch runs the call again; nothing was changed. */
export class RetryCall extends GateError {
  constructor() {
    super('conflict', 'The file or the rules kept changing during this call. Nothing was changed; try again.');
  }
}

type Fault = [cause: string, remedy: string];

const DENIED: Fault = ['permission was denied', 'grant permission for the file and its folder'];
const RECONNECT = 'check that the drive is connected, or in a cloud folder keep the vault on this device';
const DISK_FAULTS: Record<string, Fault> = {
  EACCES: DENIED,
  EPERM: DENIED,
  EROFS: ['the disk is read-only', 'make the disk writable'],
  ENOSPC: ['the disk is full', 'free some space'],
  EDQUOT: ['the disk quota is used up', 'free some space'],
  EFBIG: ['the file would be larger than the system allows', 'raise the limit on file size'],
  EBUSY: ['another program holds the file', 'close that program'],
  ETIMEDOUT: ['the drive or the cloud did not answer in time', RECONNECT],
  EMFILE: ['too many files are open', 'raise the limit on open files'],
};

/** A system error's code in words. */
export function diskFault(code: string): string {
  return `${DISK_FAULTS[code]?.[0] ?? 'it reported an error'} (${code})`;
}

/** What the owner needs to do about a system error, as words that follow "to". */
export function diskRemedy(code = ''): string {
  return DISK_FAULTS[code]?.[1] ?? RECONNECT;
}

/** A system error as a caller may see it. `action` names a file that the caller can see, as in `read "a.md"`. */
export function diskError(error: unknown, action?: string): GateError {
  const code = systemCode(error);
  if (code === undefined) return toGateError(error);
  const message = `The disk refused${action ? ` to ${action}` : ''}: ${diskFault(code)}. The vault's owner needs to ${diskRemedy(code)}.`;
  return Object.assign(new GateError('internal', message), { cause: error });
}

/** Any failure as a caller may see it. A system's own message holds absolute paths, so only its code is passed on. */
export function toGateError(error: unknown): GateError {
  if (error instanceof GateError) return error;
  if (systemCode(error)) return diskError(error);
  const message = "Vault Gate failed unexpectedly. Tell the vault's owner.";
  return Object.assign(new GateError('internal', message), { cause: error });
}

/** For housekeeping, which the next change or start does again, and which must not fail a call. */
export function unlessFailing(chore: () => void): void {
  try {
    chore();
  } catch {
    // See above.
  }
}
