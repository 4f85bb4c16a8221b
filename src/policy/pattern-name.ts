import picomatch from 'picomatch';
import { foldCase } from '../base/paths';
import { isWild, unquote } from './pattern-syntax';

/** What picomatch writes for `*`. */
const STAR = '[^/]*?';

const OPTIONS = { dot: true, fastpaths: false, maxLength: 65_536 };

export type NameTest = (name: string) => boolean;

/** Matches one name of a path against one name of a pattern, in time linear in each. */
export function compileName(glob: string, anyCase: boolean): NameTest {
  if (!isWild(glob)) {
    const text = unquote(glob);
    const folded = foldCase(text);
    return anyCase ? (name) => foldCase(name) === folded : (name) => name === text;
  }
  const asWritten = wildcardRegex(glob, anyCase ? 'isu' : 'su');
  if (!anyCase) return (name) => asWritten.test(name);
  // Folding can change a name's length (ß, ss), which `?` would notice, so a match of either spelling counts.
  const folded = wildcardRegex(foldCase(glob), 'su');
  return (name) => asWritten.test(name) || folded.test(foldCase(name));
}

function wildcardRegex(glob: string, flags: string): RegExp {
  // picomatch reads brackets, parentheses, quotes and more as syntax, so they reach it as character codes.
  const escaped = glob.replace(
    /[^*?\w\P{ASCII}]/gu,
    (mark) => `\\x${mark.charCodeAt(0).toString(16).padStart(2, '0')}`,
  );
  const [first, ...pieces] = picomatch.parse(escaped, OPTIONS).output.split(STAR);
  // Each piece between two stars keeps the first place where it fits, as a lookahead never backtracks.
  // No match is lost by that, and `*a*a*a*b` costs no more than `*b`.
  const rest = pieces.map((piece, index) =>
    index === pieces.length - 1 ? STAR + piece : `(?=(${STAR}${piece}))\\${index + 1}`,
  );
  return new RegExp(`^${first}${rest.join('')}$`, flags);
}
