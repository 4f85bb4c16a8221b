import * as z from 'zod';
import { GateError, invalidArgument } from '../../base/errors';
import { LIMITS } from '../../base/limits';
import { mapInSteps, Pacer, runPaced } from '../../base/pace';
import { foldCase, contentTypeOf } from '../../base/paths';
import type { Entry } from '../../index/entry';
import { page } from '../paging';
import { defineOperation } from '../tool';

const URI_START = 'vault:///';
/** The most that MCP allows in one completion. */
const COMPLETIONS = 100;

export const RESOURCE_TEMPLATE = {
  uriTemplate: `${URI_START}{path}`,
  name: 'file',
  description: 'A note or attachment, by its path from the vault root.',
};

function uriOf(path: string): string {
  return URI_START + path.split('/').map(encodeURIComponent).join('/');
}

export function pathOfUri(uri: string): string {
  if (!uri.startsWith(URI_START)) throw new GateError('not_found', `A resource's URI starts with ${URI_START}.`);
  try {
    return decodeURIComponent(uri.slice(URI_START.length));
  } catch {
    throw invalidArgument('The URI is not properly percent-encoded. Write a % in a name as %25.');
  }
}

/** Pages are long because clients fetch them all on connecting, and each one counts against the read tier. */
export const listResources = defineOperation({
  name: 'resources_list',
  scopes: ['read:notes'],
  input: z.object({ cursor: z.string().optional() }),
  async run(view, { cursor }): Promise<{ resources: object[]; nextCursor?: string }> {
    const { rows, next_cursor } = page(
      (await view.index()).files(),
      { cursor, limit: LIMITS.pageEntries },
      (file) => file,
      Infinity,
    );
    const resourceOf = ({ path, size }: Entry) => ({
      uri: uriOf(path),
      name: path,
      mimeType: contentTypeOf(path),
      size,
    });
    return { resources: await runPaced(mapInSteps(rows, resourceOf)), nextCursor: next_cursor };
  },
});

export const readResource = defineOperation({
  name: 'resources_read',
  scopes: ['read:notes'],
  input: z.object({ path: z.string() }),
  async run(view, args) {
    const path = view.path(args.path);
    const file = view.open(path);
    if (file.bytes.length > LIMITS.noteBytes) {
      throw new GateError(
        'too_large',
        `A resource holds at most ${LIMITS.noteBytes} bytes. Use the read tool, which pages.`,
      );
    }
    const text = await file.textPaced();
    const content = text === undefined ? { blob: file.bytes.toString('base64') } : { text };
    return { mimeType: contentTypeOf(path), ...content };
  },
});

/** Paths that start with what was typed, then those that hold it. */
export const completePath = defineOperation({
  name: 'complete',
  scopes: ['read:notes'],
  input: z.object({ typed: z.string().max(LIMITS.pathLength) }),
  async run(view, { typed }) {
    const wanted = foldCase(typed.replace(/^\//, ''));
    const starting: string[] = [];
    const holding: string[] = [];
    const pacer = new Pacer();
    for (const { path } of (await view.index()).files()) {
      const index = foldCase(path).indexOf(wanted);
      if (index >= 0) (index === 0 ? starting : holding).push(path);
      if (pacer.due()) await pacer.pause();
    }
    const paths = starting.concat(holding);
    return { values: paths.slice(0, COMPLETIONS), total: paths.length, hasMore: paths.length > COMPLETIONS };
  },
});
