import { LIMITS } from '../base/limits';

const FORBIDDEN = /[<>:"|?*\p{Cc}]/u;
const CHARACTER_NAMES: Record<string, string> = { ':': 'a colon (:)', '?': 'a question mark (?)', '*': 'a star (*)' };
const DEVICE = /^(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[0-9¹²³]) *(\.|$)/i;
const SHORT_NAME = /^[^.\s]{1,6}~\d{1,6}(\.[^.]{1,3})?$/;

/** Why Windows, macOS or Linux would refuse `name` or take it for another one; undefined when none would. */
export function nameFault(name: string): string | undefined {
  const character = FORBIDDEN.exec(name)?.[0];
  if (character !== undefined) return `it holds ${CHARACTER_NAMES[character] ?? JSON.stringify(character)}`;
  if (/[. ]$/.test(name)) return 'it ends in a dot or a space';
  if (DEVICE.test(name)) return 'Windows keeps that name for a device';
  if (SHORT_NAME.test(name)) return 'Windows may take it as the short name of another file';
  if (/^\p{Cf}/u.test(name)) return 'it starts with an invisible character';
  if (Buffer.byteLength(name) > LIMITS.nameLength) return `it is longer than ${LIMITS.nameLength} bytes`;
  return undefined;
}
