import * as z from 'zod';
import { compileGlob } from '../../base/glob';
import { LIMITS } from '../../base/limits';
import { Pacer } from '../../base/pace';
import { contentTypeOf } from '../../base/paths';
import type { Entry } from '../../index/entry';
import { isoTime } from '../arguments';
import { page, pagingArguments } from '../paging';
import { defineOperation } from '../tool';

export interface AfiEntry {
  path: string;
  type: 'file' | 'directory';
  size: number;
  mtime: string;
  ctime: string;
  content_type: string;
  etag?: string;
}

/** A folder's real times would tell when a hidden file in it changed. */
const FOLDER_TIME = '1970-01-01T00:00:00.000Z';

export function folderEntry(path: string): AfiEntry {
  const times = { mtime: FOLDER_TIME, ctime: FOLDER_TIME };
  return { path: `/${path}`, type: 'directory', size: 0, ...times, content_type: 'inode/directory' };
}

function fileEntry(path: string, { size, mtime, ctime }: Entry): AfiEntry {
  const times = { mtime: isoTime(mtime), ctime: isoTime(ctime) };
  return { path: `/${path}`, type: 'file', size, ...times, content_type: contentTypeOf(path) };
}

export const afiStat = defineOperation({
  name: 'afi_stat',
  shows: 'names',
  scopes: ['read:notes'],
  input: z.object({ path: z.string().optional() }),
  async run(view, args): Promise<AfiEntry> {
    const path = view.path(args.path ?? '');
    const found = await view.stat(path);
    return found.type === 'file' ? { ...fileEntry(path, found.entry), etag: found.revision } : folderEntry(path);
  },
});

export const afiList = defineOperation({
  name: 'afi_list',
  shows: 'names',
  scopes: ['read:notes'],
  input: z.object({ path: z.string().optional(), glob: z.string().optional(), ...pagingArguments }),
  async run(
    view,
    { path = '', glob, cursor, limit = Infinity },
  ): Promise<{ entries: AfiEntry[]; next_cursor?: string }> {
    const matches = glob ? compileGlob(glob) : undefined;
    const children = [];
    const pacer = new Pacer();
    for (const child of await view.children(view.path(path))) {
      if (!matches || matches(child.path)) children.push(child);
      if (matches && pacer.due()) await pacer.pause();
    }
    const { rows, next_cursor } = page(
      children,
      { cursor, limit: Math.min(limit, LIMITS.pageEntries) },
      (child) => (child.entry ? fileEntry(child.path, child.entry) : folderEntry(child.path)),
      Infinity,
    );
    return { entries: rows, next_cursor };
  },
});

export const afiRead = defineOperation({
  name: 'afi_read',
  scopes: ['read:notes'],
  input: z.object({ path: z.string() }),
  async run(view, args) {
    const path = view.path(args.path);
    const { bytes, revision } = await view.file(path);
    return { bytes, revision, contentType: contentTypeOf(path) };
  },
});
