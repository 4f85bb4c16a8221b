import { isDeepStrictEqual } from 'node:util';
import { isDeny } from '../policy/pattern';
import { literalPath } from '../policy/pattern-edit';
import type { Acl } from '../policy/schema';
import { covers } from '../policy/scopes';
import type { Stored } from './stored';

/** The hiding rules and agents that `after` lacks, each in words for the owner. */
export function lossesBetween(before: Stored, after: Stored): string[] {
  const losses = lostHiding(before.acl, after.acl);
  for (const { id, name = id, acl } of before.agents ?? []) {
    const now = after.agents?.find((agent) => agent.id === id);
    if (now) losses.push(...lostHiding(acl, now.acl).map((loss) => `${loss} from “${name}”`));
    else losses.push(`the agent “${name}”`);
  }
  return losses;
}

function lostHiding(before: Acl = {}, after: Acl = {}): string[] {
  const lost = <Item>(earlier: Item[] = [], later: Item[] = []): Item[] =>
    earlier.filter((item) => !later.some((other) => isDeepStrictEqual(item, other)));
  const denied = lost(before.readPaths, after.readPaths).filter(isDeny);
  const rules = lost(before.rules, after.rules).filter(({ scopes }) => !covers(scopes, 'read:notes'));
  return [
    ...denied.map((entry) => `“${literalPath(entry) ?? entry.slice(1)}”`),
    ...rules.map(({ glob }) => `“${glob}”`),
    ...lost(before.hideTags, after.hideTags).map((tag) => tag.replace(/^#?/, '#')),
    ...(readsAll(after) && !readsAll(before) ? ['all but some folders'] : []),
  ].map((hidden) => `the rule that hid ${hidden}`);
}

function readsAll({ readPaths, strictReadDefault }: Acl): boolean {
  return readPaths?.includes('**') ?? !strictReadDefault;
}
