import { isNote, nameOf } from './paths';

interface Held {
  from: string;
  to: string;
  wholeFolder: boolean;
  paths: readonly string[];
}

/** A notice of held files as one sentence, for the interface and the command line alike. */
export function describeHeld({ from, to, wholeFolder, paths }: Held, quote: (name: string) => string): string {
  const one = paths.length === 1;
  const files = `${paths.length.toLocaleString()} ${paths.every(isNote) ? 'note' : 'file'}${one ? '' : 's'}`;
  const place = (folder: string): string => (folder === '' ? 'the top folder' : quote(folder));
  const stay = `${one ? 'stays' : 'stay'} hidden`;
  if (from === to && (wholeFolder || one))
    return `The rules no longer hide ${quote(to)}, perhaps ahead of a rename. It stays hidden.`;
  if (one && !wholeFolder) {
    return nameOf(from) === nameOf(to)
      ? `${quote(from)} is now at ${quote(to)}, and ${stay}.`
      : `${quote(to)} seems to come from ${quote(from)}, and ${stay}.`;
  }
  if (from === to) return `${files} in ${place(to)} seem to come from hidden ones, and ${stay}.`;
  if (from === '') return `${files} that you hid ${one ? 'is' : 'are'} now in ${place(to)}, and ${stay}.`;
  return `${files} from ${place(from)} ${one ? 'is' : 'are'} now in ${place(to)}, and ${stay}.`;
}
