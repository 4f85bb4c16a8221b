import * as z from 'zod';
import { toGateError } from '../base/errors';
import { LIMITS } from '../base/limits';
import { mapInSteps, runPaced, type Steps } from '../base/pace';
import { comparePaths, foldCase } from '../base/paths';
import type { Entry } from '../index/entry';
import type { Reader } from '../index/visible-index';
import { shorten } from '../markdown/choose';
import { localDay } from '../markdown/tasks/days';
import type { View } from '../view/view';
import { countNotes, keysOf, tagsOf, type Facet } from './facet-counts';
import { defineTool } from './tool';

const MOST_FOLDERS = 30;
const MOST_NAMES = 15;
const GUIDE = 'AGENTS.md';
const GUIDE_CHARACTERS = 5000;

export const vaultInfo = defineTool({
  name: 'vault_info',
  description: "Start here: folders, common tags and properties, the owner's conventions, today's date, your rights.",
  scopes: ['read:notes'],
  input: z.object({}),
  async run(view) {
    const today = localDay(view.now());
    const index = await view.index();
    const files = index.files();
    const contents = {
      files: files.length,
      ...(await runPaced(topFolders(files))),
      tags: commonest(await countNotes(files, tagsOf)),
      properties: commonest(await countNotes(files, keysOf)),
      // A damaged settings file must not keep an agent from learning the rest.
      places: await view.places().catch((error: unknown) => ({ error: toGateError(error).message })),
    };
    const meaning = await view.meaningState();
    return { json: { name: view.vaultName, today, ...contents, ...guideOf(view, index), ...rightsOf(view), meaning } };
  },
});

/** The fullest folders in the root, in path order, each with the number of files below it. */
function* topFolders(files: readonly Entry[]): Steps<object> {
  const counts = new Map<string, number>();
  yield* mapInSteps(files, ({ path }) => {
    const name = path.slice(0, Math.max(0, path.indexOf('/')));
    if (name !== '') counts.set(name, (counts.get(name) ?? 0) + 1);
  });
  const fullest = [...counts].sort((a, b) => b[1] - a[1]).slice(0, MOST_FOLDERS);
  return {
    folders: fullest.sort((a, b) => comparePaths(a[0], b[0])).map(([name, count]) => ({ name, count })),
    more_folders: counts.size - fullest.length || undefined,
  };
}

function commonest(facets: readonly Facet[]): object[] {
  return facets.slice(0, MOST_NAMES).map(({ name, holders }) => ({ name: shorten(name), count: holders.length }));
}

/** What the owner wrote for agents in the vault's root, in any letter case. */
function guideOf(view: View, index: Reader): object {
  const guide = index.get(GUIDE) ?? index.named('agents').find(({ path }) => foldCase(path) === foldCase(GUIDE));
  if (!guide) return {};
  view.shown(guide.path);
  const notice = guide.text.length > GUIDE_CHARACTERS ? `Read ${guide.path} for the rest of agents_md.` : undefined;
  return { agents_md: guide.text.slice(0, GUIDE_CHARACTERS).toWellFormed(), notice };
}

function rightsOf(view: View): object {
  const { agent, scopes, readOnly, ask, allowedPatterns, rateLimits, journal } = view.rights;
  const { read = ['**'], write = ['**'], delete: remove = ['**'] } = allowedPatterns;
  const limits = {
    file_bytes: LIMITS.fileBytes,
    request_bytes: LIMITS.requestBytes,
    batch_operations: LIMITS.batchOperations,
    undo_days: journal.days,
    rates: rateLimits,
  };
  return { agent, scopes, read_only: readOnly, asks_owner: ask, allowed: { read, write, delete: remove }, limits };
}
