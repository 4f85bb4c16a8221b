import { Pacer } from '../base/pace';
import { ancestorsOf } from '../base/paths';
import type { Gate } from '../gate/gate';
import { EVERYONE } from '../hiding/records';
import { readDenial } from '../index/open-file';
import { EMPTY_NOTE } from '../markdown/parse';
import type { Judged } from '../policy/rights';
import type { HiddenFile } from './api';

/** The files and folders that are hidden or held from some agent, without those that are just like a folder above. */
export async function hiddenFiles({ hiding, catalogue, policy }: Gate): Promise<HiddenFile[]> {
  await catalogue.current();
  await hiding.current();
  const callers = policy.reload().callers();
  const found = new Map<string, HiddenFile>();
  const add = (path: string, held: boolean, agents: readonly string[], file: Judged, from?: string): void => {
    const access = callers.find(({ agent }) => agents.includes(agent));
    const own = agents.filter((agent) => agent !== EVERYONE);
    const above = found.get(ancestorsOf(path).findLast((folder) => found.has(folder)) ?? '');
    if (!access || (!held && above?.held === false && String(above.agents) === String(own))) return;
    const reason = from === undefined ? readDenial(access, hiding, file) : { kind: 'held' as const, from };
    if (reason) found.set(path, { path, held, agents: own, reason });
  };
  // No rule names this file, so it has the rights of its folder.
  const anyFileIn = (folder: string): Judged => ({ path: `${folder}/\0`, size: 0, text: '', note: EMPTY_NOTE });

  for (const path of hiding.notices().held.flatMap(({ paths }) => paths)) {
    const { folder, agents = [] } = hiding.recordAt(path)?.hold ?? {};
    if (folder && !found.has(folder.to)) add(folder.to, true, agents, anyFileIn(folder.to), folder.from);
  }
  const pacer = new Pacer();
  for (const folder of catalogue.folders()) {
    if (!found.has(folder)) add(folder, false, hiding.hiddenFolder(folder), anyFileIn(folder));
    if (pacer.due()) await pacer.pause();
  }
  for (const entry of [...catalogue.files()]) {
    const { hold, hiddenFrom = [] } = hiding.recordAt(entry.path) ?? {};
    if (hold || hiddenFrom.length > 0)
      add(entry.path, hold !== undefined, hold?.agents ?? hiddenFrom, entry, hold?.from);
    if (pacer.due()) await pacer.pause();
  }
  return [...found.values()];
}
