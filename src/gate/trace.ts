import { decodeJwt } from 'jose';
import type { AuditEntry } from '../audit/audit';
import type { GateError } from '../base/errors';
import { LIMITS } from '../base/limits';
import type { Reason } from '../base/reason';
import type { Trace } from '../policy/call';
import { firstPathIn } from '../tools/arguments';
import type { Operation } from '../tools/tool';

/** Enough of a long agent id to know it by. */
const CLAIMED_CHARACTERS = 100;
/** How deep rows can lie in a reply: in a list, or in a list of groups that each hold such a list. */
const ROW_DEPTH = 4;

/**
 * Adds to the trace the notes that a reply shows. Those that the call opened are in it already. So is every file that a
 * row of the reply names as its `path` or `source`, unless the operation says that it gives less.
 * @param isFile Keeps a note's own text, such as a property called `source`, out of the log.
 */
export function traceReply(
  { seen }: Trace,
  { scopes, shows }: Pick<Operation, 'scopes' | 'shows'>,
  reply: object,
  isFile: (path: string) => boolean,
): void {
  const visit = (value: unknown, depth: number): void => {
    if (typeof value !== 'object' || value === null || depth > ROW_DEPTH || ArrayBuffer.isView(value)) return;
    const parts = Object.values(value);
    const { path, source, code } = value as Record<string, unknown>;
    const name = path ?? source;
    // A row that holds nothing but the name, or an error, shows nothing of the note.
    if (depth > 0 && typeof name === 'string') {
      const file = name.replace(/^\//, '');
      if (parts.length > 1 && !(code && 'message' in value) && isFile(file)) seen.add(file);
    } else for (const part of parts) visit(part, depth + 1);
  };
  if (shows !== undefined) seen.clear();
  if (shows !== 'names' && scopes.includes('read:notes')) visit(reply, 0);
}

/** What a reply says of the caller's draft, if that bears on it. */
export function draftNotice({ draft }: Trace): string | undefined {
  if (draft.size === 0) return undefined;
  if (!draft.has('left out'))
    return 'This includes your proposals that wait for the owner. The vault lacks them so far.';
  const subject = draft.has('included') ? 'What comes from the index here' : 'This';
  return `${subject} does not include your proposals that wait for the owner. read, stat and list do.`;
}

/** What the audit log says of where a call went and what it was shown. */
export function placesOf(
  trace: Trace,
  sent: unknown,
  failure?: GateError,
): Pick<AuditEntry, 'path' | 'seen' | 'moreSeen'> {
  const path = failure ? refusedPath(trace, sent, failure) : trace.path;
  // An error shows text only where it offers a note's headings, blocks or matches to choose from.
  const seen = !failure ? [...trace.seen] : failure.details.candidates && path !== undefined ? [path] : [];
  const more = seen.length - LIMITS.loggedNotes;
  return {
    path,
    ...(seen.length > 0 && { seen: seen.slice(0, LIMITS.loggedNotes) }),
    ...(more > 0 && { moreSeen: more }),
  };
}

/** The path that the refusal is about. A call that was refused before it ran is known by the first path in it. */
function refusedPath(trace: Trace, sent: unknown, { subject, details }: GateError): string | undefined {
  const told = typeof details.path === 'string' && !details.path.startsWith('@') ? details.path : undefined;
  return subject ?? told ?? trace.latest ?? trace.path ?? firstPathIn(sent);
}

/** Why a token was refused, and whose it says that it is. Nothing vouches for that, so it serves the log alone. */
export function tokenDenial(token: string | undefined, failure: GateError): Reason & { kind: 'token' } {
  // A token's refusal starts with its cause, and goes on to a remedy for the caller.
  const [fault = ''] = failure.message.split('. ');
  try {
    const { sub } = decodeJwt(token ?? '');
    return { kind: 'token', fault, claims: typeof sub === 'string' ? sub.slice(0, CLAIMED_CHARACTERS) : undefined };
  } catch {
    return { kind: 'token', fault };
  }
}
