import { GateError } from '../base/errors';
import { LIMITS } from '../base/limits';
import { foldCase } from '../base/paths';
import { NO_PLAN, type Origin, type Plan, type Step, type Touch } from '../journal/change';
import type { Waiting } from '../journal/proposals';
import { joinPlans, pathsOf, touchOf, undoneBy, type Versions } from '../journal/steps';
import type { Transaction } from './transaction';

/** One proposal of a draft. */
export interface Part {
  proposal: Waiting;
  /** Where its files are now. */
  files: Touch[];
  origin?: Origin;
  /** Why it is left out. */
  problem?: GateError;
}

/** All that a draft does to one file. */
export interface NetChange extends Versions {
  /** The first name that the file has. */
  path: string;
  isNew: boolean;
  /** Its last name. Absent once it is deleted. */
  now?: string;
  proposals: string[];
}

/** An agent's waiting proposals, staged one after another on the vault as it is now. Never changed. */
export class Draft {
  constructor(
    readonly parts: readonly Part[] = [],
    /** The last proposal that applies. Its stage holds them all. */
    readonly tip?: Transaction,
    /** All their steps as one change. */
    readonly plan: Plan = NO_PLAN,
    readonly netChanges: readonly NetChange[] = [],
  ) {}

  /** What the journal says of the change that accepting all of it is. */
  get origin(): Origin {
    const origins = this.parts.flatMap(({ origin }) => origin ?? []);
    const tools = new Set(origins.map(({ tool }) => tool));
    const [undoes, ...alsoUndoes] = origins.flatMap(undoneBy);
    return {
      agent: origins[0]?.agent ?? '',
      tool: tools.size === 1 ? [...tools].join() : 'draft',
      scopes: [...new Set(origins.flatMap(({ scopes }) => scopes))],
      ...(undoes && { undoes, alsoUndoes, mirrored: origins.some(({ mirrored }) => mirrored) }),
    };
  }

  applies(id: string): boolean {
    return this.parts.some(({ proposal, problem }) => proposal.id === id && !problem);
  }

  touches(steps: readonly Touch[]): boolean {
    const own = namesIn(this.plan.steps);
    return [...namesIn(steps)].some((name) => own.has(name));
  }

  /** The proposals that make, move or delete a file at a name that these steps use. */
  neededBy(steps: readonly Touch[]): string[] {
    const names = namesIn(steps);
    const isUsed = (file: Touch): boolean =>
      file.kind !== 'update' && pathsOf(file).some((path) => names.has(foldCase(path)));
    return this.parts.flatMap(({ proposal, files, problem }) => (!problem && files.some(isUsed) ? proposal.id : []));
  }

  /** The draft's plan with further steps. Throws if that could not be accepted as one change. */
  planWith(more: Plan): Plan {
    const plan = joinPlans(this.plan, more);
    const sizes = plan.steps.map(({ before, after }: Step & Versions) => (before?.length ?? 0) + (after?.length ?? 0));
    const bytes = sizes.reduce((sum, size) => sum + size, 0);
    if (plan.steps.length <= LIMITS.changeFiles && bytes <= LIMITS.changeBytes) return plan;
    const limits = `${LIMITS.changeFiles} files and ${LIMITS.changeBytes} bytes`;
    throw new GateError('too_large', `A draft touches at most ${limits}. Try again once some proposals are answered.`);
  }

  /** @param staged The proposal, on a stage that began as this draft's. */
  with(proposal: Waiting, staged: Transaction): Draft {
    const { origin, plan } = staged;
    const parts = [...this.parts, { proposal, origin, files: plan.steps.map(touchOf) }];
    return new Draft(parts, staged, this.planWith(plan), netted(this.netChanges, plan.steps, proposal.id));
  }

  without(proposal: Waiting, problem: GateError): Draft {
    const parts = [...this.parts, { proposal, files: proposal.files, problem }];
    return new Draft(parts, this.tip, this.plan, this.netChanges);
  }
}

function namesIn(steps: readonly Touch[]): Set<string> {
  return new Set(steps.flatMap(pathsOf).map(foldCase));
}

function netted(earlier: readonly NetChange[], steps: readonly Step[], proposal: string): NetChange[] {
  const changes = [...earlier];
  const places = new Map(changes.map(({ now }, at) => [now, at]));
  for (const step of steps) {
    const at = places.get(step.path) ?? changes.length;
    const known = changes[at] ?? { path: step.path, isNew: step.kind === 'create', proposals: [] };
    const { before, after = step.kind === 'move' ? known.after : undefined }: Step & Versions = step;
    const now = step.kind === 'move' ? step.to : step.kind === 'delete' ? undefined : step.path;
    const proposals = known.proposals.includes(proposal) ? known.proposals : [...known.proposals, proposal];
    // A new file that is deleted again goes to the trash with what it held by then.
    changes[at] = {
      ...known,
      before: known.before ?? (known.isNew && now ? undefined : before),
      after,
      now,
      proposals,
    };
    places.delete(step.path);
    places.set(now, at);
  }
  return changes;
}
