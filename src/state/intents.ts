import fs from 'node:fs';
import { join } from 'node:path';
import { unlessFailing } from '../base/errors';
import { close, writeBytes } from '../disk/system';
import { ensureDir, FILE_MODE, listDir, unlessMissing } from './files';
import { hasEnded, newHolderName } from './holders';

const { O_WRONLY, O_CREAT } = fs.constants;
/** After this long, a process whose end cannot be seen from here is taken to have ended. */
const HONOURED_MS = 3_600_000;

/**
 * A process can be suspended between its check of the lock and its write, which then lands whenever it wakes. So it
 * names the files first, and checks the lock second. Its successor takes the lock first, and reads the names second.
 * Either the one sees that it has lost the lock, or the other sees which files to leave alone.
 */
export class Intents {
  private readonly name = newHolderName();
  private fd?: number;
  private hasFile = false;

  constructor(private readonly dir: string) {}

  announce(paths: readonly string[]): void {
    if (this.fd === undefined) {
      // Reading the others' files removes those of processes that were killed.
      if (!this.hasFile) this.ofOthers();
      const open = (): number => fs.openSync(join(this.dir, this.name), O_WRONLY | O_CREAT, FILE_MODE);
      this.hasFile = true;
      this.fd = unlessMissing(open) ?? (ensureDir(this.dir), open());
    }
    writeBytes(this.fd, Buffer.from(`${JSON.stringify(paths)}\n`), 0);
  }

  /** Never throws: a name that stays only makes others more careful. */
  withdraw(): void {
    try {
      if (this.fd !== undefined) writeBytes(this.fd, Buffer.from('\n'), 0);
    } catch {
      this.close();
    }
  }

  /** The next use opens the file by name again, as the state folder may have been restored. */
  rest(): void {
    if (this.fd !== undefined) close(this.fd);
    this.fd = undefined;
  }

  close(): void {
    this.rest();
    if (this.hasFile) remove(join(this.dir, this.name));
  }

  /** The files that other processes, which may still be alive, are about to write. */
  ofOthers(): Set<string> {
    const others = listDir(this.dir).filter((name) => name.startsWith('held-') && name !== this.name);
    return new Set(others.flatMap((name) => unlessMissing(() => this.read(name)) ?? []));
  }

  private read(name: string): string[] {
    const file = join(this.dir, name);
    const hasLapsed = hasEnded(name) || Date.now() - fs.statSync(file).mtimeMs > HONOURED_MS;
    if (hasLapsed) remove(file);
    const [line = ''] = hasLapsed ? [] : fs.readFileSync(file, 'utf8').split('\n');
    try {
      return JSON.parse(line) as string[];
    } catch {
      // It was withdrawn, or is only now being written, and then the lock has yet to be checked.
      return [];
    }
  }
}

/** If it fails, whoever finds that the file's process has ended tries again. */
function remove(file: string): void {
  unlessFailing(() => fs.unlinkSync(file));
}
