import { filterInSteps, mapInSteps, runPaced, type Steps } from '../base/pace';
import { extensionOf, isNote, linkKey, nameOf } from '../base/paths';
import type { Backlink, Entry } from '../index/entry';
import type { Reader } from '../index/visible-index';
import { Anchors, headingKey, lacksAnchor } from '../markdown/anchors';
import { countTypos, nearPaths } from '../search/near';
import { hasExtension } from './extensions';
import { filesNamed } from './read-names';

/**
 * What a broken link may have meant, as it would stand between the brackets: the nearest heading or block, or another
 * file of that alias or a near name.
 */
export async function likelyTarget(
  index: Reader,
  { source, link, to }: Backlink & { to?: Entry },
): Promise<string | undefined> {
  const { target, subpath = '' } = link;
  const guess = () => runPaced(likelyPaths(index, target));
  const paths = to ? [] : await index.remembered(`likely paths ${target}`, guess, 'names');
  const file = to ?? index.get(paths.find((path) => path !== source.path) ?? '');
  if (!file) return undefined;
  const path = extensionOf(file.path) === 'md' ? file.path.slice(0, -'.md'.length) : file.path;
  const name = to ? target : index.named(linkKey(path)).length === 1 ? nameOf(path) : path;
  if (subpath) await runPaced(Anchors.inSteps(file));
  const anchor = lacksAnchor(file, subpath) ? await likelyAnchor(index, file, subpath) : subpath;
  return anchor ? `${name}#${anchor}` : name || nameOf(path);
}

/** Whether a link names a file of another type than a note. */
export function namesAttachment(target: string): boolean {
  return hasExtension(target) && !isNote(target);
}

/** The likeliest first. */
function* likelyPaths(index: Reader, target: string): Steps<string[]> {
  const named = yield* filesNamed(index, nameOf(target));
  if (named.length > 0) return named.map(({ path }) => path);
  // A missing image was not meant to be a note, nor the reverse.
  const wantsNote = !namesAttachment(target);
  const files = yield* filterInSteps(index.files(), ({ path }) => isNote(path) === wantsNote);
  return yield* nearPaths(target, files);
}

function likelyAnchor(index: Reader, file: Entry, subpath: string): Promise<string | undefined> {
  const find = () => runPaced(nearestAnchor(Anchors.of(file), subpath));
  // The file may have changed during a pause, and later calls must not get the answer for its old version.
  if (index.get(file.path) !== file) return find();
  return index.remembered(JSON.stringify(['nearest anchor', file.path, subpath]), find);
}

function* nearestAnchor(anchors: Anchors, subpath: string): Steps<string | undefined> {
  const isBlock = subpath.startsWith('^');
  const ids = isBlock ? [...anchors.ids.values()] : [];
  const wanted = headingKey(subpath.split('#').at(-1) ?? '').slice(0, 200);
  // A note's only block is the likeliest whatever its id. A heading must share half of its letters, or hold the name.
  let [best, least] = [-1, ids.length === 1 ? Infinity : 0.5];
  yield* mapInSteps(isBlock ? ids : anchors.headings.map((heading) => heading.text), (text, at) => {
    const name = headingKey(text).slice(0, 200);
    const typos = countTypos(wanted, name) / Math.max(wanted.length, name.length);
    const isPart = Math.min(wanted.length, name.length) >= 3 && (name.includes(wanted) || wanted.includes(name));
    const distance = isPart ? typos / 2 : typos;
    if (distance < least) [best, least] = [at, distance];
  });
  return best < 0 ? undefined : isBlock ? `^${ids[best]}` : anchors.spell(best);
}
