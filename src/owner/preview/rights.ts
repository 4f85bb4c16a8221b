import { Pacer } from '../../base/pace';
import { foldCase, parentOf } from '../../base/paths';
import type { Access } from '../../policy/access';
import { levelsOf } from '../../settings/agents';
import { FOLDER_LEVELS } from '../../settings/levels';
import type { StoredAgent } from '../../settings/stored';
import type { NamedLevel, Rights } from '../api';
import type { Survey } from './survey';
import type { Tree } from './tree';

/** What an agent's settings come to in the vault as it is. */
export async function rightsOf(agent: StoredAgent, access: Access, survey: Survey, tree: Tree): Promise<Rights> {
  const levels = levelsOf(agent);
  const pacer = new Pacer();
  const named: NamedLevel[] = [];
  for (const path of levels.named) {
    const level = levels.at(path);
    const most = Math.min(...[level, survey.folderLevel(path)].map((each) => FOLDER_LEVELS.indexOf(each)));
    const missing = !exists(tree, path, level === 'hidden');
    named.push({ path, level, allowed: FOLDER_LEVELS[most] ?? 'hidden', missing });
    if (pacer.due()) await pacer.pause();
  }
  const reach = survey.reachIn('');
  const adds = reach.adds || named.some(({ missing, allowed }) => missing && allowed === 'write');
  const asks = { write: access.ask.includes('write'), delete: access.ask.includes('delete') };
  return { reach: { ...reach, adds }, asks, named };
}

/** What hides a path ignores letter case, and what allows one does not. */
function exists(tree: Tree, path: string, anyCase: boolean): boolean {
  if (tree.has(path)) return true;
  const spell = anyCase ? foldCase : String;
  const { folders = [], files = [] } = tree.get(parentOf(path)) ?? {};
  const wanted = spell(path);
  return [...folders, ...files].some((item) => spell(item.path) === wanted);
}
