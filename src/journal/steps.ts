import { ancestorsOf, foldCase } from '../base/paths';
import type { ChangeRef, Gap, Step, Touch } from './change';

/** The bytes of any step that has some. */
export interface Versions {
  before?: Buffer;
  after?: Buffer;
}

/** The step that takes `step` back. */
export function inverse(step: Step): Step {
  const { path, asked, spelled } = step;
  const revisions = step.revisions && { before: step.revisions.after, after: step.revisions.before };
  switch (step.kind) {
    case 'create':
      // A file that an undo brought back goes to the trash again; one that the agent made just goes.
      return { kind: 'delete', path, asked, spelled, revisions, before: step.after, erase: step.inode === undefined };
    case 'update': {
      const gaps = step.gaps?.map(([beforeAt, afterAt, ...size]): Gap => [afterAt, beforeAt, ...size]);
      return { kind: 'update', path, asked, revisions, before: step.after, after: step.before, gaps };
    }
    case 'delete':
      return {
        kind: 'create',
        path,
        asked,
        spelled,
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
