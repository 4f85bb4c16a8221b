import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { foldCase } from '../base/paths';
import type { Identity } from '../disk/siblings';
import { listDir, readVersioned, safeName, writeAtomic } from '../state/files';

const sightingSchema = z.object({ version: z.literal(1), path: z.string(), inode: z.number(), folder: z.boolean() });

/** Stands in for a record that cannot be read: something was there, though not which folder. */
const UNKNOWN: Identity = { inode: 0, folder: false };

/** The denied paths that were seen on disk. One file for each, so that processes share them with no lock. */
export class Sightings {
  private readonly dir: string;
  /** What a full or read-only disk refused. It still guards this process. */
  private readonly unsaved = new Map<string, Identity>();

  constructor(stateDir: string) {
    this.dir = path.join(stateDir, 'guard');
  }

  get(vaultPath: string): Identity | undefined {
    const name = fileName(vaultPath);
    const file = path.join(this.dir, name);
    try {
      return this.unsaved.get(name) ?? (fs.existsSync(file) ? readVersioned(file, sightingSchema) : undefined);
    } catch {
      return UNKNOWN;
    }
  }

  set(vaultPath: string, { inode, folder }: Identity): void {
    const name = fileName(vaultPath);
    try {
      writeAtomic(path.join(this.dir, name), JSON.stringify({ version: 1, path: vaultPath, inode, folder }));
      this.unsaved.delete(name);
    } catch {
      this.unsaved.set(name, { inode, folder });
    }
  }

  delete(vaultPath: string): void {
    this.remove(fileName(vaultPath));
  }

  keepOnly(vaultPaths: readonly string[]): void {
    const kept = new Set(vaultPaths.map(fileName));
    const names = [...listDir(this.dir), ...this.unsaved.keys()];
    for (const name of names) if (name.endsWith('.json') && !kept.has(name)) this.remove(name);
  }

  private remove(name: string): void {
    this.unsaved.delete(name);
    fs.rmSync(path.join(this.dir, name), { force: true });
  }
}

/** Denies ignore letter case, so their sightings do too. */
function fileName(vaultPath: string): string {
  return `${safeName(foldCase(vaultPath))}.json`;
}
