import type { Steps } from '../base/pace';
import { ancestorsOf, foldCase } from '../base/paths';
import type { Pass } from './pass';
import { EVERYONE, names, union, type FileRecord } from './records';
import type { StoredRules } from './rules';

/**
 * Synced settings can run ahead of a rename, or lag behind it: they stop hiding files that exist, and hide a name that
 * has none. Those files are held. Any other change of the rules is obeyed, also for the copies that are held.
 */
export function* judgeRules(pass: Pass, earlier: StoredRules): Steps {
  const { rules } = pass;
  const [deniedBefore, deniedNow] = [deniedByAgent(earlier), deniedByAgent(rules.stored)];
  const inUse = new Set<string>();
  for (const [index, { path }] of pass.all().entries()) {
    if (pass.wasInUse(path)) {
      for (const name of [...ancestorsOf(path), path]) inUse.add(foldCase(name));
    }
    if (index % 64 === 0) yield;
  }
  const outOfStep = new Set<string>();
  for (const [agent, paths] of deniedNow) {
    const before = deniedBefore.get(agent) ?? deniedBefore.get(EVERYONE);
    // The spelling of a pattern such as `{A,B}` is rarely a name, so that its absence says nothing.
    const added = [...paths].filter((path) => !before?.has(path) && !/\{.*,.*\}/.test(path));
    if (added.some((path) => !inUse.has(path))) outOfStep.add(agent);
  }

  /** A file that came together with the new rules was hidden if it lies under a name that they have dropped. */
  const wasHidden = (path: string, agent: string): boolean => {
    const before = pass.before(path);
    if (before && before.gone === undefined) return names(before.hiddenFrom, agent);
    const isDropped = (name: string) => deniedBefore.get(agent)?.has(name) && !deniedNow.get(agent)?.has(name);
    return [...ancestorsOf(path), path].map(foldCase).some(isDropped);
  };
  for (const record of outOfStep.size > 0 ? pass.changed() : []) {
    if (record.gone !== undefined) continue;
    const agents = rules.agents(
      ({ agent }) => outOfStep.has(agent) && wasHidden(record.path, agent) && !names(record.hiddenFrom, agent),
    );
    const denied = deniedBefore.get(agents[0] ?? '');
    const folder = ancestorsOf(record.path).find((above) => denied?.has(foldCase(above)));
    pass.hold(record.path, {
      agents,
      from: record.path,
      folder: folder === undefined ? folder : { from: folder, to: folder },
    });
    yield;
  }

  for (const [index, record] of pass.all().entries()) {
    const { hold, path, gone, hiddenFrom } = record;
    if (hold && hold.from !== path) pass.set({ ...record, hold: { ...hold, agents: followSource(pass, record) } });
    // A file that is gone stays hidden from all that it was hidden from, and from an agent that is new.
    else if (gone !== undefined && hiddenFrom.length > 0) {
      const all = union(hiddenFrom, rules.hiddenByName(path));
      if (String(all) !== String(hiddenFrom)) pass.set({ ...record, hiddenFrom: all });
    }
    if (index % 64 === 0) yield;
  }
}

/** In folded case. */
function deniedByAgent({ denied }: StoredRules): Map<string, Set<string>> {
  return new Map(denied.map(([agent, paths]) => [agent, new Set(paths.map(foldCase))]));
}

/** A copy is held from whom its source is newly hidden, and freed for whom the owner has just shown the source. */
function followSource(pass: Pass, { hold }: FileRecord): string[] {
  const { from = '', agents = [] } = hold ?? {};
  const [before, now] = [pass.before(from), pass.get(from)];
  const hiddenNow = pass.rules.keptFrom(from, now);
  const isSameFile = now?.gone === undefined && !pass.arrivals.has(from);
  const known = pass.rules.agents(({ agent }) => {
    const [was, is] = [names(before?.hiddenFrom, agent), names(hiddenNow, agent)];
    return was === is || (was && !isSameFile) ? names(agents, agent) : is;
  });
  return union(
    known,
    agents.filter((id) => !pass.rules.callers.some(({ agent }) => agent === id)),
  );
}
