import { createHash, randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import type * as z from 'zod';
import { GateError, systemCode } from '../base/errors';
import { briefly } from '../base/retry';

/** State is readable by its user alone. */
export const FILE_MODE = 0o600;

export function ensureDir(dir: string): void {
  briefly(() => fs.mkdirSync(dir, { recursive: true, mode: 0o700 }));
}

/** The names in a folder; none when it does not exist. */
export function listDir(dir: string): string[] {
  return unlessMissing(() => fs.readdirSync(dir)) ?? [];
}

/** `undefined` when the file that `action` needs does not exist. */
export function unlessMissing<Result>(action: () => Result): Result | undefined {
  try {
    return briefly(action);
  } catch (error) {
    if (systemCode(error) === 'ENOENT') return undefined;
    throw error;
  }
}

/** A file name for any text, such as an agent's id: legal everywhere, and distinct on a case-insensitive disk. */
export function safeName(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, 24);
}

/** Readers, and a restart after a crash, find the old content or the new, never a part. Creates the folder. */
export function writeAtomic(file: string, data: string | Uint8Array, mode = FILE_MODE): void {
  ensureDir(path.dirname(file));
  briefly(() => {
    const temporary = `${file}.${randomUUID()}.tmp`;
    try {
      fs.writeFileSync(temporary, data, { mode, flag: 'wx', flush: true });
      briefly(() => fs.renameSync(temporary, file));
    } catch (error) {
      fs.rmSync(temporary, { force: true });
      throw error;
    }
  });
}

/** A stored JSON file, or `undefined` when there is none. One that is damaged, or of another version, is an error. */
export function readVersioned<Schema extends z.ZodType>(file: string, schema: Schema): z.output<Schema> | undefined {
  const text = unlessMissing(() => fs.readFileSync(file, 'utf8'));
  if (text === undefined) return undefined;
  // The message may reach an agent, so it holds neither the folder nor any content.
  const unusable = (cause: string) => new GateError('internal', `The state file ${path.basename(file)} ${cause}.`);
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    throw unusable('is damaged: it is not valid JSON');
  }
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const otherVersion = result.error.issues.some((issue) => issue.path[0] === 'version');
  throw unusable(otherVersion ? 'has a format version that this release cannot read; update Vault Gate' : 'is damaged');
}

/** Like `readVersioned`, but a file that cannot be understood counts as absent. */
export function readIntact<Schema extends z.ZodType>(file: string, schema: Schema): z.output<Schema> | undefined {
  try {
    return readVersioned(file, schema);
  } catch (error) {
    if (error instanceof GateError) return undefined;
    throw error;
  }
}
