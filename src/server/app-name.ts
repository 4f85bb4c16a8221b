const NAME_LENGTH = 60;

/** A name is the app's own claim: it is cut to one short line with no invisible or reordering characters. */
export function appName(claimed: unknown): string | undefined {
  if (typeof claimed !== 'string') return undefined;
  const line = claimed.slice(0, 10 * NAME_LENGTH).replace(/[\p{Cc}\p{Cf}\p{Cs}\s]+/gu, ' ');
  return [...line.trim()].slice(0, NAME_LENGTH).join('') || undefined;
}
