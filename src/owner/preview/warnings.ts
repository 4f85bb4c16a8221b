import { Pacer } from '../../base/pace';
import type { Skipped } from '../../index/catalogue';
import type { Access } from '../../policy/access';
import { parseEntry, Pattern } from '../../policy/pattern';
import { PATH_LISTS } from '../../settings/stored';
import type { Acl, Warning } from '../api';
import type { Tree } from './tree';

const SKIPPED_SHOWN = 50;

const LIST_NAMES = { readPaths: 'read list', writePaths: 'write list', deletePaths: 'delete list' };

const SKIP_REASONS: Record<Skipped['reason'], string> = {
  symlink: 'is a symbolic link, so it is not listed or searched',
  'hard link': 'has several hard links, so it is not served',
  unreadable: 'cannot be read from disk',
  downloading: 'is still being downloaded from the cloud',
  special: 'is not a regular file, so it is not served',
};

/** Patterns that match nothing, and rules that later ones override wherever they match. */
export async function patternWarnings(whose: string, acl: Acl, tree: Tree): Promise<Warning[]> {
  const pacer = new Pacer();
  const matchesSome = async (matches: (path: string) => boolean): Promise<boolean> => {
    for (const path of pathsIn(tree)) {
      if (matches(path)) return true;
      if (pacer.due()) await pacer.pause();
    }
    return false;
  };
  const warnings: Warning[] = [];
  const warn = (kind: Warning['kind'], subject: string, message: string) => warnings.push({ kind, subject, message });

  const seen = new Set(['**']);
  for (const field of PATH_LISTS) {
    for (const entry of acl[field] ?? []) {
      if (seen.has(entry)) continue;
      seen.add(entry);
      const pattern = parseEntry(entry);
      if (await matchesSome((path) => pattern.matches(path))) continue;
      const hiddenName = field === 'readPaths' && pattern.sense === 'deny' && pattern.literal;
      const message = hiddenName
        ? `"${hiddenName}" is hidden, but nothing has that name.`
        : `"${entry}" in ${whose} ${LIST_NAMES[field]} matches nothing.`;
      warn('unmatched', entry, message);
    }
  }

  const rules = (acl.rules ?? []).map(({ glob, scopes }) => new Pattern(glob, scopes.length === 0 ? 'deny' : 'allow'));
  for (const [index, rule] of rules.entries()) {
    const glob = rule.text;
    const matches = (path: string) => rule.matches(path);
    const later = rules.slice(index + 1);
    if (!(await matchesSome(matches))) {
      warn('unmatched', glob, `"${glob}" in ${whose} rules matches nothing.`);
    } else if (!(await matchesSome((path) => matches(path) && !later.some((other) => other.matches(path))))) {
      warn('shadowed', glob, `"${glob}" in ${whose} rules has no effect: later rules cover all that it matches.`);
    }
  }
  return warnings;
}

export function dropBoxWarning(example: string | undefined): Warning[] {
  if (example === undefined) return [];
  const message = `The agent may add files in places that it cannot read, such as next to "${example}".`;
  return [{ kind: 'drop-box', subject: example, message }];
}

/** Only where the agent could otherwise read. */
export function skippedWarnings(skipped: Skipped[], access: Access): Warning[] {
  const wanted = skipped.filter(({ path }) => access.allows('read', path));
  const warnings = wanted.slice(0, SKIPPED_SHOWN).map(({ path, reason }): Warning => {
    return { kind: 'skipped', subject: path, message: `"${path}" ${SKIP_REASONS[reason]}.` };
  });
  const rest = wanted.length - warnings.length;
  return rest > 0 ? [...warnings, { kind: 'skipped', subject: '', message: `${rest} more are skipped.` }] : warnings;
}

/** Every file, and every folder that holds nothing. */
function* pathsIn(tree: Tree): Generator<string> {
  for (const { path, files, folders } of tree.values()) {
    if (path !== '' && files.length + folders.length === 0) yield path;
    for (const file of files) yield file.path;
  }
}
