import fs from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import type { AuditEntry } from '../audit/entry';
import { Pacer } from '../base/pace';
import { ancestorsOf, foldCase, isWithin, parentOf } from '../base/paths';
import type { Disk } from '../disk/disk';
import { lstat } from '../disk/system';
import { listDir, readVersioned } from '../state/files';
import type { Pass } from './pass';
import { names } from './records';

/** The clock that stamps files runs a little behind the one that stamps the log. */
const TICK_MS = 20;
/** How long git or a sync service may take between emptying one folder and filling another. */
const CHECKOUT_MS = 2000;

const sightingSchema = z.object({ version: z.literal(1), path: z.string(), inode: z.number(), folder: z.boolean() });

/**
 * The first release kept only the name and inode of each hidden path, in `guard/`. Where such a path has lost its files
 * before any were recorded, all that may be those files is held: what has its inode, and what has arrived since.
 */
export async function holdAfterUpgrade(
  pass: Pass,
  { stateDir, disk, log }: { stateDir: string; disk: Disk; log: () => Promise<readonly AuditEntry[]> },
): Promise<void> {
  const pacer = new Pacer();
  const known = new Map<string, fs.Stats | undefined>();
  const statsOf = (path: string): fs.Stats | undefined => {
    const place = known.has(path) ? undefined : disk.locateExactly(path);
    if (place) known.set(path, lstat(place.file));
    return known.get(path);
  };
  for (const { path: hidden, inode, folder, seen } of sightingsIn(stateDir)) {
    const agents = pass.rules.hiddenByName(hidden);
    const here = statsOf(hidden);
    const hasFiles = pass.all().some(({ path }) => isWithin(foldCase(path), foldCase(hidden)));
    const isUntouched = here && (!folder || (here.ino === inode && (hasFiles || here.mtimeMs <= seen)));
    if (agents.length === 0 || (hasFiles && !here)) continue;
    if (isUntouched && folder) holdLeavers(pass, { hidden, seen, agents }, statsOf);
    if (isUntouched) continue;
    // A hidden path that was missing paused these agents, so it was there at their last answer. An emptied one did not.
    const served = (await log()).findLast(({ agent, code }) => code === 'ok' && names(agents, agent))?.time ?? 0;
    const since = here?.ino === inode ? Math.max(seen, here.mtimeMs - CHECKOUT_MS) : Math.max(seen, served - TICK_MS);
    for (const { path, size, changed } of pass.all()) {
      const moved = ancestorsOf(path).find((above) => {
        const stats = folder ? statsOf(above) : undefined;
        // A rename changes a folder, but not what it lists.
        return stats && (stats.ino === inode || (!hasFiles && stats.ctimeMs >= since && stats.ctimeMs > stats.mtimeMs));
      });
      if (moved !== undefined && moved !== hidden) {
        pass.hold(path, { agents, from: hidden + path.slice(moved.length), folder: { from: hidden, to: moved } });
      } else if (!hasFiles && size > 0 && (changed >= Math.floor(since) || (!folder && statsOf(path)?.ino === inode))) {
        pass.hold(path, { agents, from: folder ? guessedSource(hidden, path) : hidden });
      }
      if (pacer.due()) await pacer.pause();
    }
  }
}

/**
 * A hidden folder is still there, but may have lost a file: it last changed at a time when nothing in it did. What
 * arrived elsewhere just then is held.
 */
function holdLeavers(
  pass: Pass,
  { hidden, seen, agents }: { hidden: string; seen: number; agents: string[] },
  statsOf: (path: string) => fs.Stats | undefined,
): void {
  const inside = pass.within(hidden);
  const folders = new Set(inside.flatMap(({ path }) => ancestorsOf(path)).filter((path) => isWithin(path, hidden)));
  const lastChange = new Map<string, number>();
  for (const path of [...inside.map((record) => record.path), ...folders]) {
    lastChange.set(parentOf(path), Math.max(lastChange.get(parentOf(path)) ?? 0, statsOf(path)?.ctimeMs ?? 0));
  }
  for (const folder of folders) {
    const time = statsOf(folder)?.mtimeMs ?? 0;
    if (time <= seen || time <= (lastChange.get(folder) ?? 0) + TICK_MS) continue;
    for (const { path, size, changed } of pass.all()) {
      const isThen = changed >= time - TICK_MS && changed <= time + CHECKOUT_MS;
      if (isThen && size > 0 && !isWithin(path, hidden)) pass.hold(path, { agents, from: guessedSource(folder, path) });
    }
  }
}

/** Where the file was, if its top folder has taken the place of the hidden one. */
function guessedSource(hidden: string, path: string): string {
  return `${hidden}/${path.slice(path.indexOf('/') + 1)}`;
}

/** Call once the holds are saved. */
export function removeSightings(stateDir: string): void {
  fs.rmSync(join(stateDir, 'guard'), { recursive: true, force: true });
}

function sightingsIn(stateDir: string): (z.output<typeof sightingSchema> & { seen: number })[] {
  return listDir(join(stateDir, 'guard')).flatMap((name) => {
    const file = join(stateDir, 'guard', name);
    try {
      const sighting = readVersioned(file, sightingSchema);
      return sighting ? { ...sighting, seen: fs.statSync(file).mtimeMs } : [];
    } catch {
      // A damaged sighting names no path.
      return [];
    }
  });
}
