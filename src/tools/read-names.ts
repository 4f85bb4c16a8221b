import { GateError, invalidArgument } from '../base/errors';
import { LIMITS } from '../base/limits';
import { filterInSteps, runPaced, type Steps } from '../base/pace';
import { extensionOf, foldCase, linkKey } from '../base/paths';
import type { Entry } from '../index/entry';
import type { OpenFile } from '../index/open-file';
import type { Reader } from '../index/visible-index';
import { wholeLink } from '../markdown/inline';
import type { View } from '../view/view';

export interface NamedFile {
  file: OpenFile;
  /** The heading or `^block` that the name gave after its `#`. */
  subpath?: string;
}

/**
 * The file that a path, a link or an alias names. A path wins, and a name that ends in `.md` is only ever a path, so
 * that a wrong folder is reported. A name that fits several files is refused with the candidates.
 */
export async function openNamed(view: View, name: string): Promise<NamedFile> {
  const written = wholeLink(name.trim());
  const path = view.path(written?.target ?? name);
  let failure: GateError;
  try {
    return { file: await view.file(path), subpath: written?.subpath };
  } catch (error) {
    if (!(error instanceof GateError) || (error.code !== 'not_found' && error.code !== 'invalid_path')) throw error;
    failure = error;
  }
  if (
    !written &&
    (extensionOf(path) === 'md' || /^@(?:daily|(?:week|month|quarter|year)ly|active)\b|[\\/]$/.test(name))
  )
    throw failure;
  const index = await view.index();
  for (const link of written ? [written] : [{ target: path, subpath: undefined }, wholeLink(`[[${path}]]`)]) {
    const [only, ...others] = link?.target ? await runPaced(filesNamed(index, link.target)) : [];
    if (!only) continue;
    if (others.length === 0) return { file: await view.open(only.path).parsed(), subpath: link?.subpath };
    const candidates = [only, ...others].slice(0, LIMITS.candidates).map((file) => file.path);
    throw invalidArgument(`${JSON.stringify(name)} fits ${others.length + 1} files. Give one of the candidates.`, {
      candidates,
    });
  }
  throw failure;
}

/** The file at that very path, or else those whose path ends so, or else those with that alias. */
export function* filesNamed(index: Reader, target: string): Steps<Entry[]> {
  const exact = index.get(target) ?? index.get(`${target}.md`);
  if (exact) return [exact];
  const wanted = foldCase(target);
  const endings = [`/${wanted}`, `/${wanted}.md`].map((ending) => ending.replace('//', '/'));
  const named = index
    .named(linkKey(target))
    .filter(({ path }) => endings.some((ending) => foldCase(`/${path}`).endsWith(ending)));
  return named.length > 0
    ? named
    : yield* filterInSteps(index.files(), ({ note }) => note.aliases.some((alias) => foldCase(alias) === wanted));
}
