import fs from 'node:fs/promises';
import path from 'node:path';
import { patiently } from '../base/retry';
import { hasEnded, newHolderName } from './holders';

/** A temporary file that has not grown for this long is abandoned, whoever made it. A silent download fails sooner. */
const ABANDONED_MS = 180_000;
/** The first release's downloads end in `.part`. */
const TEMPORARY = /\.(?:tmp|part)$/;

/**
 * Has `write` fill a temporary file, which then takes the place of `file`. Readers find the old file or the new one. If
 * `write` throws, the old one stays. No temporary file is left, and those that killed processes left are removed.
 */
export async function replaceFile(file: string, write: (temporary: string) => Promise<void>): Promise<void> {
  await removeAbandoned(file);
  const temporary = `${file}.${newHolderName()}.tmp`;
  try {
    await write(temporary);
    await patiently(() => fs.rename(temporary, file));
  } finally {
    await fs.rm(temporary, { force: true });
  }
}

/** Removes the temporary files of `file` that killed processes left. One that cannot be removed now stays until next time. */
export async function removeAbandoned(file: string): Promise<void> {
  const [folder, prefix] = [path.dirname(file), `${path.basename(file)}.`];
  for (const name of await fs.readdir(folder)) {
    if (!name.startsWith(prefix) || !TEMPORARY.test(name)) continue;
    const temporary = path.join(folder, name);
    const stats = await fs.stat(temporary).catch(() => undefined);
    const isAbandoned = stats && (hasEnded(name.slice(prefix.length)) || Date.now() - stats.mtimeMs > ABANDONED_MS);
    if (isAbandoned) await fs.rm(temporary).catch(() => undefined);
  }
}
