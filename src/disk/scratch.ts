import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import { join } from 'node:path';
import { unless, unlessAbsent } from './system';

const TRASH = '.trash';

/** A new folder in the vault for the installation check, used as another program would use it. */
export class ScratchFolder {
  readonly name = `Vault Gate check ${randomBytes(4).toString('hex')}`;
  readonly root: string;
  private readonly trash: string;
  private readonly hadTrash: boolean;

  constructor(vaultRoot: string) {
    this.root = join(vaultRoot, this.name);
    this.trash = join(vaultRoot, TRASH);
    this.hadTrash = fs.existsSync(this.trash);
    fs.mkdirSync(this.root);
  }

  read(path: string): string | undefined {
    return unlessAbsent(() => fs.readFileSync(join(this.root, path), 'utf8'));
  }

  write(path: string, text: string): void {
    fs.writeFileSync(join(this.root, path), text);
  }

  names(): string[] {
    return fs.readdirSync(this.root);
  }

  /** The entries of the vault's trash that are named after this folder. */
  trashed(): string[] {
    return (unlessAbsent(() => fs.readdirSync(this.trash)) ?? []).filter((name) => name.startsWith(this.name));
  }

  /** Also takes what the check deleted out of the trash, and removes `others`. */
  async remove(...others: string[]): Promise<void> {
    const made = [this.root, ...this.trashed().map((name) => join(this.trash, name)), ...others];
    for (const path of made) await fs.promises.rm(path, { recursive: true, force: true, maxRetries: 5 });
    if (!this.hadTrash) unless(['ENOENT', 'ENOTEMPTY', 'EEXIST'], () => fs.rmdirSync(this.trash));
  }
}
