import * as z from 'zod';
import { GateError } from '../base/errors';
import type { Draft } from '../changes/draft';
import type { Staged } from '../changes/run';
import type { Declared, Tool } from './tool';

export const changeArguments = { if_revision: z.string().optional(), dry_run: z.boolean().optional() };

type ChangeInput = z.ZodObject<{ dry_run: typeof changeArguments.dry_run }>;

/** A tool whose `stage` only describes a change. The view then makes it, alone or as part of a batch. */
export interface ChangeTool<Input extends ChangeInput = ChangeInput> extends Tool<Input> {
  stage(draft: Draft, args: z.output<Input>): Promise<Staged> | Staged;
}

export function defineChange<Input extends ChangeInput>(
  tool: Declared<Omit<ChangeTool<Input>, 'run'>>,
): ChangeTool<Input> {
  return {
    annotations: { destructiveHint: true, openWorldHint: false },
    ...tool,
    run: async (view, args) => ({ json: await view.change(args.dry_run, async (draft) => tool.stage(draft, args)) }),
  };
}

/** Stages an edit of a text file that must exist. */
export function editText(
  draft: Draft,
  args: { path: string; if_revision?: string },
  edit: (text: string, path: string) => string,
): Staged {
  const path = draft.path(args.path);
  const file = draft.open(path, args.if_revision);
  const text = file.requireText();
  const edited = naming(path, () => edit(text, path));
  return { path, revision: draft.update(file, edited) };
}

/** Adds the note's path to an error of the pure text functions, which do not know it. */
export function naming<T>(path: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof GateError)) throw error;
    throw new GateError(error.code, `In ${JSON.stringify(path)}: ${error.message}`, error.details);
  }
}
