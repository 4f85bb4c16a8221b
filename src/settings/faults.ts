import type * as z from 'zod';
import { GateError, messageOf } from '../base/errors';

/** Settings that cannot be used. `message` is in plain words, and `detail` names the key and line, for mending a file. */
export class SettingsFault extends GateError {
  constructor(
    message: string,
    public detail: string,
    /** What to say at the field, when the fault is one value that the owner has just typed. */
    readonly advice = message,
  ) {
    super('invalid_argument', message);
  }
}

/** The settings file is missing, or holds nothing. */
export class SettingsLost extends SettingsFault {}

const SCOPE_ADVICE = 'A scope looks like read:notes, write:notes or read:*.';
const ADVICE = new Map([
  ['port', 'A port is a whole number up to 65535.'],
  ['hideTags', 'A tag is one word such as #private, with no spaces, commas or stars.'],
  ['perMinute', 'The number of calls a minute must be more than 0.'],
  ['burst', 'A burst is a whole number of calls, at least 1.'],
  ['days', 'The number of days must be more than 0.'],
  ['scopes', SCOPE_ADVICE],
  ['defaultScopes', SCOPE_ADVICE],
]);

export function faultOfIssue(issue: z.core.$ZodIssue, detail: string): SettingsFault {
  if (issue.code === 'unrecognized_keys') {
    return new SettingsFault(
      `The settings file has an entry that Vault Gate does not know: “${issue.keys[0]}”.`,
      detail,
    );
  }
  const key = issue.path.findLast((part) => typeof part === 'string');
  if (key === undefined) return damagedFile(detail);
  if (key === 'version') return new SettingsFault('The settings file is from a newer Vault Gate. Update it.', detail);
  const ownWords =
    issue.code === 'custom' ? `${issue.message.replace(/^./, (first) => first.toUpperCase())}.` : undefined;
  const advice = ADVICE.get(key) ?? ownWords ?? 'That value cannot be used.';
  return new SettingsFault(`The settings file has a value for “${key}” that cannot be used.`, detail, advice);
}

export function damagedFile(detail: string): SettingsFault {
  return new SettingsFault('The settings file is cut short or damaged.', detail);
}

/** A failure's text for someone who edits the file by hand. */
export function inDetail(error: unknown): string {
  return error instanceof SettingsFault ? error.detail : messageOf(error);
}
