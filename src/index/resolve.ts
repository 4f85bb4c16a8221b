import { append } from '../base/lists';
import { ancestorsOf, comparePaths, isWithin, linkKey, nameOf, parentOf } from '../base/paths';

/** The paths of the files whose `linkKey` is `key`. Giving the same array each time lets a crowd of them be indexed. */
export type Namesakes = (key: string) => readonly string[];

/** With more namesakes than this, such as an `index.md` in every folder, a link is not compared with each. */
export const CROWD = 16;

export function isRelativeTarget(target: string): boolean {
  return target.startsWith('./') || target.startsWith('../');
}

/**
 * The path that a link leads to, in Obsidian's order: a relative path, the exact vault path, then a path that ends so,
 * nearest first. Case is ignored, and `.md` may be left out.
 */
export function resolveLink(namesakes: Namesakes, target: string, from: string): string | undefined {
  if (target === '') return from;
  const candidates = namesakes(linkKey(target));
  if (candidates.length === 0) return undefined;
  const name = nameOf(target).toLowerCase();
  const hasExtension =
    name.includes('.') && shortlist(candidates, name, '').some((path) => nameOf(path).toLowerCase() === name);
  const folder = parentOf(from);
  const spelled = withoutDots(hasExtension ? target : `${target}.md`, isRelativeTarget(target) ? folder : '');
  const wanted = spelled.toLowerCase();
  const suffix = target.startsWith('/') ? undefined : `/${wanted}`;

  let best: string | undefined;
  let bestTier = Infinity;
  for (const path of shortlist(candidates, wanted, folder)) {
    if (path === spelled) return path;
    const lower = path.toLowerCase();
    if (lower !== wanted && !(suffix && lower.endsWith(suffix))) continue;
    const tier = lower === wanted ? 0 : isWithin(path, folder) ? 1 : 2;
    if (tier < bestTier || (tier === bestTier && shortestFirst(path, best ?? '') < 0)) [best, bestTier] = [path, tier];
  }
  return best;
}

function shortestFirst(a: string, b: string): number {
  return a.length - b.length || comparePaths(a, b);
}

const crowds = new WeakMap<readonly string[], Map<string, string[]>>();

/** The candidates that could win: those at `wanted`, and the shortest that end so, in `folder` and anywhere. */
function shortlist(candidates: readonly string[], wanted: string, folder: string): readonly string[] {
  if (candidates.length <= CROWD) return candidates;
  let crowd = crowds.get(candidates);
  if (!crowd) crowds.set(candidates, (crowd = indexCrowd(candidates)));
  return [wanted, `${folder}\0${wanted}`, `\0${wanted}`].flatMap((key) => crowd.get(key) ?? []);
}

function indexCrowd(candidates: readonly string[]): Map<string, string[]> {
  const crowd = new Map<string, string[]>();
  for (const path of candidates.toSorted(shortestFirst)) {
    append(crowd, path.toLowerCase(), path);
    const folders = ancestorsOf(path);
    for (const ending of folders.map((above) => path.slice(above.length + 1).toLowerCase())) {
      for (const key of ['', ...folders].map((folder) => `${folder}\0${ending}`))
        if (!crowd.has(key)) crowd.set(key, [path]);
    }
  }
  return crowd;
}

function withoutDots(target: string, folder: string): string {
  if (!target.includes('/')) return target;
  const segments = folder ? folder.split('/') : [];
  for (const segment of target.split('/')) {
    if (segment === '..') segments.pop();
    else if (segment !== '.' && segment !== '') segments.push(segment);
  }
  return segments.join('/');
}
