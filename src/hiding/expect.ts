import type { Steps } from '../base/pace';
import { isWithin, movedPath, parentOf, type Move } from '../base/paths';
import type { Step } from '../journal/change';
import type { Access } from '../policy/access';
import { OWNER } from '../policy/schema';
import { fingerprintOf } from './fingerprint';
import { originOf, union, type Expectation, type FileRecord, type Hold } from './records';
import { anyPathIn, type HidingRules } from './rules';
import type { HidingStore } from './store';

/** By path, what an agent's change will leave there. */
export function* expectChange(
  { records }: HidingStore,
  rules: HidingRules,
  { agent, time }: Pick<Expectation, 'agent' | 'time'>,
  steps: readonly Step[],
): Steps<Map<string, Expectation>> {
  const expected = new Map<string, Expectation>();
  for (const step of steps) {
    const earlier = expected.get(step.path);
    expected.delete(step.path);
    if (step.kind === 'move') {
      const record = records.get(step.path);
      const from = earlier ? earlier.from : step.path;
      const { size = 0, print } = earlier ?? record ?? {};
      const hold = from === undefined ? undefined : holdAfter(rules, { from, to: step.to }, records.get(from));
      if (hold || rules.hideAny) expected.set(step.to, { agent, time, size, print, from, hold });
    } else if (step.kind !== 'delete' && (earlier || rules.hideAny)) {
      const { length } = step.after;
      expected.set(step.path, { ...earlier, agent, time, size: length, print: fingerprintOf(step.after, length) });
    }
    yield;
  }
  return expected;
}

/** By path, what the owner's rename has put there. `before` are the rules that had not followed it yet. */
export function expectRename(
  { records }: HidingStore,
  { before, after }: { before: HidingRules; after: HidingRules },
  move: Move & { isFolder: boolean },
  time: number,
): Map<string, Expectation> {
  const expected = new Map<string, Expectation>();
  const inside = move.isFolder
    ? records.values().filter(({ path }) => isWithin(path, move.from))
    : [records.get(move.from)];
  const uncovers = (from: string, to: string) => (caller: Access) =>
    !caller.allows('read', from) && after.callers.some((now) => now.agent === caller.agent && now.allows('read', to));
  const asWhole = move.isFolder ? before.agents(uncovers(anyPathIn(move.from), anyPathIn(move.to))) : [];
  for (const record of inside) {
    const from = record?.path ?? move.from;
    const to = movedPath(from, move);
    // Putting one note into an agent's folder is how an owner shares it. A folder, or a mere new name, is not.
    const isFiled = !move.isFolder && parentOf(from) !== parentOf(to);
    const hold = holdAfter(before, { from, to }, record, isFiled ? [] : before.agents(uncovers(from, to)));
    const held = record?.hold?.folder;
    const carried = held && isWithin(held.to, move.from) ? { ...held, to: movedPath(held.to, move) } : undefined;
    const folder = carried ?? (asWhole.length > 0 ? { from: move.from, to: move.to } : undefined);
    const { size = 0, print } = record ?? {};
    if (hold || after.hideAny)
      expected.set(to, { agent: OWNER, time, size, print, from, hold: hold && { ...hold, folder } });
  }
  return expected;
}

/** A file that is known to have moved stays out of the sight that it was out of, whatever it holds. */
function holdAfter(rules: HidingRules, { from, to }: Move, record?: FileRecord, more: string[] = []): Hold | undefined {
  const agents = union(rules.keptFrom(from, record), more);
  const folder = record?.hold?.folder && isWithin(to, record.hold.folder.to) ? record.hold.folder : undefined;
  return agents.length > 0 ? { agents, from: record ? originOf(record) : from, folder } : undefined;
}
