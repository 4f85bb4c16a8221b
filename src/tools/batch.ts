import * as z from 'zod';
import { GateError, invalidArgument } from '../base/errors';
import { LIMITS } from '../base/limits';
import { Pacer } from '../base/pace';
import type { Staged } from '../changes/changes';
import { append } from './append';
import { firstPathIn, fromJson, parseArguments } from './arguments';
import { changeArguments, defineChange, type ChangeTool } from './change-tool';
import { deleteTool } from './delete';
import { edit } from './edit';
import { move } from './move';
import { rename } from './rename';
import { replace } from './replace';
import { setProperties } from './set-properties';
import { setTask } from './set-task';
import { write } from './write';

const STEPS: readonly ChangeTool[] = [write, append, edit, replace, setProperties, setTask, rename, move, deleteTool];
const operation = z.strictObject({
  tool: z.enum(STEPS.map(({ name }) => name)),
  // Parsed when its turn comes, so that one step's values are held at a time.
  arguments: z.unknown().meta({ type: 'string', description: "That tool's arguments: an object, or its JSON" }),
});

export const batch = defineChange({
  name: 'batch',
  description: `Make up to ${LIMITS.batchOperations} changes in order, all or nothing, as one change to undo. Here move and delete also take folders.`,
  scopes: ['bulk:notes'],
  input: z.object({ operations: z.array(operation).min(1), dry_run: changeArguments.dry_run }),
  async stage(edits, { operations }) {
    if (operations.length > LIMITS.batchOperations) {
      throw new GateError(
        'too_large',
        `A batch holds at most ${LIMITS.batchOperations} operations, not ${operations.length}.`,
      );
    }
    const toolOf = (name: string): ChangeTool => STEPS.find((step) => step.name === name) as ChangeTool;
    for (const { tool, arguments: sent } of operations) about(sent, () => edits.needScopes(toolOf(tool).scopes));
    const pacer = new Pacer();
    const results: Staged[] = [];
    for (const [index, { tool: name, arguments: sent }] of operations.entries()) {
      try {
        const tool = toolOf(name);
        const args = about(sent, () =>
          parseArguments(tool.input, typeof sent === 'string' ? (fromJson(sent) ?? sent) : sent),
        );
        if (args.dry_run) throw invalidArgument('dry_run goes on the batch, not on one of its operations.');
        results.push(await tool.stage(edits, args));
      } catch (error) {
        if (!(error instanceof GateError)) throw error;
        error.message = `Operation ${index + 1} (${name}) failed, so nothing was changed: ${error.message}`;
        throw error;
      }
      if (pacer.due()) await pacer.pause();
    }
    return { path: results[0]?.path, results };
  },
});

/** Runs a check of one operation, so that the audit log gives that operation's path for a refusal. */
function about<Result>(sent: unknown, check: () => Result): Result {
  try {
    return check();
  } catch (error) {
    if (error instanceof GateError) error.subject ??= firstPathIn(sent, true);
    throw error;
  }
}
