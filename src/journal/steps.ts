import { ancestorsOf, foldCase } from '../base/paths';
import type { ChangeRef, Gap, Origin, Plan, Step, Touch } from './change';

/** The bytes of any step that has some. */
export interface Versions {
  before?: Buffer;
  after?: Buffer;
}

/** The step that takes `step` back. */
export function inverse(step: Step): Step {
  const { path, asked, spelled, identity } = step;
  const revisions = step.revisions && { before: step.revisions.after, after: step.revisions.before };
  switch (step.kind) {
    case 'create':
      // A file that an undo brought back goes to the trash again; one that the agent made just goes.
      return {
        kind: 'delete',
        path,
        asked,
        spelled,
        identity,
        revisions,
        before: step.after,
        erase: step.inode === undefined,
      };
    case 'update': {
      const gaps = step.gaps?.map(([beforeAt, afterAt, ...size]): Gap => [afterAt, beforeAt, ...size]);
      return { kind: 'update', path, asked, identity, revisions, before: step.after, after: step.before, gaps };
    }
    case 'delete':
      return {
        kind: 'create',
        path,
        asked,
        spelled,
        identity,
        revisions,
        after: step.before,
        mode: step.mode,
        inode: step.erase ? undefined : step.inode,
      };
    case 'move':
      return { ...step, path: step.to, spelled: step.toSpelled, to: path, toSpelled: spelled };
  }
}

export function touchOf(step: Touch): Touch {
  return {
    kind: step.kind,
    path: step.path,
    ...(step.to && { to: step.to }),
    ...(step.asked && { asked: step.asked }),
  };
}

export function pathsOf(step: Touch): string[] {
  return step.to === undefined ? [step.path] : [step.path, step.to];
}

export function keyOf({ agent, id }: ChangeRef): string {
  return `${id} ${agent}`;
}

/**
 * Splits steps into runs in which no two touch the same name. Within such a phase, the disk alone shows whether a step
 * was made, so recovery needs to know only which phase was under way.
 */
export function phasesOf(steps: readonly Step[]): Step[][] {
  if (steps.length === 1) return [[...steps]];
  const phases: Step[][] = [];
  const [files, folders] = [new Set<string>(), new Set<string>()];
  for (const step of steps) {
    const names = pathsOf(step).map(foldCase);
    const above = names.flatMap(ancestorsOf);
    const clash = names.some((name) => files.has(name) || folders.has(name)) || above.some((name) => files.has(name));
    if (clash || phases.length === 0) {
      phases.push([]);
      files.clear();
      folders.clear();
    }
    phases.at(-1)?.push(step);
    for (const name of names) files.add(name);
    for (const name of above) folders.add(name);
  }
  return phases;
}

/** Where each moved file ends up, by where it began. */
export function netMoves(steps: readonly Touch[]): Map<string, string> {
  const origins = new Map<string, string>();
  for (const { path, to } of steps) {
    if (to === undefined) continue;
    const origin = origins.get(path) ?? path;
    origins.delete(path);
    origins.set(to, origin);
  }
  return new Map([...origins].map(([to, from]) => [from, to]));
}

export function undoneBy({ undoes, alsoUndoes = [] }: Pick<Origin, 'undoes' | 'alsoUndoes'>): ChangeRef[] {
  return undoes ? [undoes, ...alsoUndoes] : [];
}

const GRAVITY: Record<Touch['kind'], number> = { delete: 0, move: 1, create: 2, update: 2 };

/** In the order in which the owner should see them: deletes, moves, then the rest. */
export function gravestFirst<File extends Touch>(files: readonly File[]): File[] {
  return files.toSorted((a, b) => GRAVITY[a.kind] - GRAVITY[b.kind]);
}

/** One plan that does what the two do in turn. A file that both write is written once. */
export function joinPlans(first: Plan, second: Plan): Plan {
  const steps: Step[] = [];
  const writes = new Map<string, number>();
  for (const step of [...first.steps, ...second.steps]) {
    const at = writes.get(step.path) ?? -1;
    if (step.kind === 'update' && at !== -1) {
      steps[at] = { ...(steps[at] as Step & { kind: 'create' | 'update' }), after: step.after };
      continue;
    }
    // A file that comes back from the trash is known there by its bytes, so those stay as they are.
    if (step.kind === 'update' || (step.kind === 'create' && step.inode === undefined))
      writes.set(step.path, steps.length);
    else writes.delete(step.path);
    steps.push(step);
  }
  return { steps, made: [...first.made, ...second.made], prune: [...first.prune, ...second.prune] };
}
