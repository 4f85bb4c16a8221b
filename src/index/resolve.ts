import { append } from '../base/lists';
import { ancestorsOf, comparePaths, isWithin, linkKey, nameOf, parentOf } from '../base/paths';

/** With more namesakes than this, such as an `index.md` in every folder, a link is not compared with each. */
export const CROWD = 16;
const KEPT_TARGETS = 4096;

export function isRelativeTarget(target: string): boolean {
  return target.startsWith('./') || target.startsWith('../');
}

/** Resolves links among one fixed set of files, and is the one cache of that work. Make a new one when files change. */
export class LinkResolver {
  /** For each name that many files share: their paths, and the best candidates by link text and folder. */
  private readonly crowds = new Map<string, { paths: readonly string[]; best?: Map<string, string[]> }>();
  /** Where a link leads depends on its text and its note's folder alone, and notes mostly come folder by folder. */
  private recent = { folder: '', paths: new Map<string, string | null>() };

  /** @param find The paths of the files whose `linkKey` is `key`. */
  constructor(private readonly find: (key: string) => readonly string[]) {}

  namesakes(key: string): readonly string[] {
    const crowd = this.crowds.get(key);
    const paths = crowd?.paths ?? this.find(key);
    if (!crowd && paths.length > CROWD) this.crowds.set(key, { paths });
    return paths;
  }

  /** The path that a link's `target` leads to from the note at `from`. */
  resolve(target: string, from: string): string | undefined {
    if (target === '') return from;
    const folder = parentOf(from);
    if (folder !== this.recent.folder || this.recent.paths.size > KEPT_TARGETS)
      this.recent = { folder, paths: new Map() };
    let path = this.recent.paths.get(target);
    if (path === undefined) this.recent.paths.set(target, (path = this.choose(target, folder) ?? null));
    return path ?? undefined;
  }

  /**
   * Obsidian's order: a relative path, the exact vault path, then a path that ends so, nearest first. Case is ignored,
   * and `.md` may be left out.
   */
  private choose(target: string, folder: string): string | undefined {
    const key = linkKey(target);
    const candidates = this.namesakes(key);
    if (candidates.length === 0) return undefined;
    const crowd = this.crowds.get(key);
    const index = crowd && (crowd.best ??= indexCrowd(candidates));
    // Those that could win: the ones at `wanted`, and the shortest that end so, in `within` and anywhere.
    const shortlist = (wanted: string, within: string): readonly string[] =>
      index ? [wanted, `${within}\0${wanted}`, `\0${wanted}`].flatMap((text) => index.get(text) ?? []) : candidates;

    const name = nameOf(target).toLowerCase();
    const hasExtension = name.includes('.') && shortlist(name, '').some((path) => nameOf(path).toLowerCase() === name);
    const spelled = withoutDots(hasExtension ? target : `${target}.md`, isRelativeTarget(target) ? folder : '');
    const wanted = spelled.toLowerCase();
    const suffix = target.startsWith('/') ? undefined : `/${wanted}`;
    let best: string | undefined;
    let bestTier = Infinity;
    for (const path of shortlist(wanted, folder)) {
      if (path === spelled) return path;
      const lower = path.toLowerCase();
      if (lower !== wanted && !(suffix && lower.endsWith(suffix))) continue;
      const tier = lower === wanted ? 0 : isWithin(path, folder) ? 1 : 2;
      if (tier < bestTier || (tier === bestTier && shortestFirst(path, best ?? '') < 0))
        [best, bestTier] = [path, tier];
    }
    return best;
  }
}

function shortestFirst(a: string, b: string): number {
  return a.length - b.length || comparePaths(a, b);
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
