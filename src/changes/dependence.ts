import type { Waiting } from '../journal/proposals';
import type { Draft } from './draft';
import type { Drafts } from './drafts';

/*
 * One proposal depends on another if it uses a name that the other makes or frees, or if it no longer merges without it.
 * Both functions are for use inside the journal's lock, and give proposals in the agent's order.
 */

/** The agent's other proposals that cannot stay once these are rejected. */
export async function dependents(drafts: Drafts, agent: string, ids: ReadonlySet<string>): Promise<Waiting[]> {
  const whole = await drafts.current(agent);
  const all = whole.parts.map(({ proposal }) => proposal);
  const others = all.filter(({ id }) => !ids.has(id));
  const isLast = others.every((proposal, at) => proposal === all[at]);
  const rest = isLast ? whole : await drafts.build(others);
  const going = new Set(ids);
  for (const { id, needs = [] } of others)
    if (needs.some((needed) => going.has(needed)) || (whole.applies(id) && !rest.applies(id))) going.add(id);
  return others.filter(({ id }) => going.has(id));
}

/** The agent's other proposals without which these cannot be accepted. */
export async function prerequisites(drafts: Drafts, agent: string, ids: ReadonlySet<string>): Promise<Waiting[]> {
  const whole = await drafts.current(agent);
  const all = whole.parts.map(({ proposal }) => proposal);
  const withNeeds = (some: Iterable<string>): Waiting[] => {
    const chosen = new Set(some);
    for (const { id, needs = [] } of all.toReversed())
      if (chosen.has(id)) needs.forEach((needed) => chosen.add(needed));
    return all.filter(({ id }) => chosen.has(id));
  };
  const suffice = async (chosen: Waiting[]): Promise<boolean> => {
    const draft = chosen.every((proposal, at) => proposal === all[at]) ? whole : await drafts.build(chosen);
    return chosen.every(({ id }) => draft.applies(id) || !whole.applies(id));
  };

  let chosen = withNeeds(ids);
  if (!(await suffice(chosen))) {
    let candidates = earlierOnSameFiles(whole, chosen);
    for (const candidate of candidates.toReversed()) {
      const fewer = candidates.filter((id) => id !== candidate);
      if (await suffice(withNeeds([...ids, ...fewer]))) candidates = fewer;
    }
    chosen = withNeeds([...ids, ...candidates]);
  }
  return chosen.filter(({ id }) => !ids.has(id));
}

/** The proposals that come before one of the chosen on one of its files, and those that come before these. */
function earlierOnSameFiles({ parts, netChanges }: Draft, chosen: readonly Waiting[]): string[] {
  const reached = new Set(chosen.map(({ id }) => id));
  const ids = parts.map(({ proposal }) => proposal.id);
  for (const id of ids.toReversed()) {
    for (const { proposals } of reached.has(id) ? netChanges : [])
      for (const earlier of proposals.slice(0, Math.max(0, proposals.indexOf(id)))) reached.add(earlier);
  }
  return ids.filter((id) => reached.has(id) && !chosen.some((proposal) => proposal.id === id));
}
