import * as z from 'zod';
import { GateError, invalidArgument } from '../base/errors';
import { extensionOf } from '../base/paths';
import type { Staged } from '../changes/changes';
import type { Edits } from '../changes/edits';
import type { OpenFile } from '../index/open-file';
import { tierOf } from '../policy/scopes';
import { firstFew } from './many-notes';
import type { Declared, Tool } from './tool';

export const changeArguments = { if_revision: z.string().optional(), dry_run: z.boolean().optional() };

type ChangeInput = z.ZodObject<{ dry_run: typeof changeArguments.dry_run }>;

/** A tool whose `stage` only describes a change. The view then makes it, alone or as part of a batch. */
export interface ChangeTool<Input extends ChangeInput = ChangeInput> extends Tool<Input> {
  /** Set for a tool that breaks no link, or that mends links and says which it left. It needs only a quick check. */
  keepsLinks?: boolean;
  stage(edits: Edits, args: z.output<Input>): Promise<Staged> | Staged;
}

export function defineChange<Input extends ChangeInput>(
  tool: Declared<Omit<ChangeTool<Input>, 'run'>>,
): ChangeTool<Input> {
  const stage = async (edits: Edits, args: z.output<Input>): Promise<Staged> => {
    const staged = await tool.stage(edits, args);
    const broken = await edits.brokenLinks(tool.keepsLinks);
    return broken.length > 0 ? { ...staged, links_broken: broken.length, broken: firstFew(broken) } : staged;
  };
  return {
    annotations: { destructiveHint: true, openWorldHint: false },
    ...tool,
    tier(sent) {
      const tier = tool.tier?.(sent) ?? tierOf(tool.scopes);
      // A dry run must not use up the few bulk calls that the job itself needs.
      return tier === 'bulk' && sent.dry_run === true ? 'write' : tier;
    },
    run: async (view, args) => ({ json: await view.change(args.dry_run, (edits) => stage(edits, args)) }),
  };
}

/** Stages an edit of a text file that must exist. */
export async function editText(
  edits: Edits,
  args: { path: string; if_revision?: string },
  edit: (text: string, path: string) => string | Promise<string>,
): Promise<Staged> {
  const path = edits.filePath(args.path);
  const file = edits.open(path, args.if_revision);
  const text = await file.readText();
  const edited = await naming(path, () => edit(text, path));
  return { path, revision: await edits.update(file, edited) };
}

/** A Markdown note that is about to be changed, and its text. */
export async function openMarkdown(
  edits: Edits,
  ...which: Parameters<Edits['open']>
): Promise<{ file: OpenFile; text: string }> {
  const file = edits.open(...which);
  if (extensionOf(file.path) !== 'md') throw invalidArgument(`${JSON.stringify(file.path)} is not a Markdown note.`);
  return { file: await file.parsed(), text: await file.readText() };
}

/** Adds the note's path to an error of the pure text functions, which do not know it. */
export async function naming<T>(path: string, work: () => T | Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof GateError)) throw error;
    throw new GateError(error.code, `In ${JSON.stringify(path)}: ${error.message}`, error.details);
  }
}
