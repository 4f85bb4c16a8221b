import { GateError } from '../base/errors';
import { LIMITS } from '../base/limits';
import { Pacer, runPaced } from '../base/pace';
import { isNote } from '../base/paths';
import { nearPaths } from '../search/near';
import type { View } from '../view/view';
import { offsetOf } from './paging';
import type { ToolResult } from './tool';

const MOST_NAMES = 200;
/** A note that would take a reply past this waits for the next one, so that short notes are never split. */
const MOST_CHARACTERS = LIMITS.pageCharacters * 1.2;

type ReadOne = (name: string, cursor: string | undefined) => Promise<ToolResult>;

/**
 * A result or an error for each name. A name that ends in `/` stands for the notes below that folder. The cursor counts
 * the files already read, and after a colon holds the cursor within a long one.
 */
export async function readMany(view: View, given: string[], cursor = '', readOne: ReadOne): Promise<ToolResult> {
  if (given.length > MOST_NAMES) throw new GateError('too_large', `paths holds at most ${MOST_NAMES} names.`);
  const pacer = new Pacer();
  const lists: string[][] = [];
  for (const name of given) {
    lists.push(name.endsWith('/') ? await notesBelow(view, name) : [name]);
    if (pacer.due()) await pacer.pause();
  }
  const names = lists.flat();
  const [skipped, within] = cursor.split(':', 2);
  const first = offsetOf(skipped);
  const results: object[] = [];
  const reply = (next_cursor?: string): ToolResult => ({ json: { results, total: names.length, next_cursor } });
  let used = 0;
  for (let at = first; at < names.length; at++) {
    const name = names[at] ?? '';
    const leaveOut = view.markShown();
    const { json, text, image } = await readOne(name, at === first ? within : undefined).catch((error: unknown) =>
      failure(view, name, error),
    );
    const { next_cursor: more, ...facts } = json as { next_cursor?: string };
    const result = { ...facts, text, ...(image && { notice: 'To see an image, read it with path.' }) };
    used += JSON.stringify(result).length;
    if (at > first && used > MOST_CHARACTERS) {
      leaveOut();
      return reply(String(at));
    }
    results.push(result);
    if (more) return reply(`${at}:${more}`);
    if (pacer.due()) await pacer.pause();
  }
  return reply();
}

/** A folder that cannot be listed stays as it was named, and so gets its error among the results. */
async function notesBelow(view: View, folder: string): Promise<string[]> {
  try {
    const files = await view.filesIn(view.path(folder));
    // The slash keeps a note named `@daily.md` or `[[a]].md` a plain path.
    return files.flatMap(({ path }) => (isNote(path) ? `/${path}` : []));
  } catch (error) {
    if (error instanceof GateError) return [folder];
    throw error;
  }
}

async function failure(view: View, name: string, error: unknown): Promise<ToolResult> {
  if (!(error instanceof GateError)) throw error;
  const near =
    error.code === 'not_found' && !name.startsWith('@')
      ? await runPaced(nearPaths(name, (await view.index()).files()))
      : [];
  const path = name.slice(0, LIMITS.pathLength).toWellFormed();
  return { json: { ...error.toJSON(), path, did_you_mean: near.length > 0 ? near : undefined } };
}
