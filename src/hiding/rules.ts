import * as z from 'zod';
import { revisionOf } from '../base/bytes';
import { foldCase, isWithin, movedPath, parentOf, type Move } from '../base/paths';
import type { Disk } from '../disk/disk';
import type { Access } from '../policy/access';
import { tagDenial, type Judged } from '../policy/rights';
import type { VaultPolicy } from '../policy/vault-policy';
import { EVERYONE, names, union, type FileRecord } from './records';

/** What is kept of the rules that the records were last judged under. */
export const storedRulesSchema = z.object({
  key: z.string(),
  denied: z.array(z.tuple([z.string(), z.array(z.string())])),
});

export type StoredRules = z.output<typeof storedRulesSchema>;

/** Stands for any file directly in a folder. No pattern can hold a NUL, so none names it in particular. */
export function anyPathIn(folder: string): string {
  return `${folder}/\0`;
}

/** Who a file is hidden from, under one reading of the settings. A hidden name that is a symlink hides its target too. */
export class HidingRules {
  /** Trusted stdio first. */
  readonly callers: readonly Access[];
  readonly hideAny: boolean;
  /** From the real place to the hidden name that leads there. */
  readonly aliases: readonly Move[];
  readonly stored: StoredRules;

  /** @param symlinks Those that the index has met. The denied names are looked up without waiting for it. */
  constructor(
    readonly policy: VaultPolicy,
    disk: Disk,
    symlinks: readonly string[],
  ) {
    const callers = (this.callers = policy.callers());
    this.hideAny = callers.some(({ hidesAny }) => hidesAny);
    const denied = callers.map(({ agent }): [string, string[]] => [agent, policy.deniedPaths(agent)]);
    const links = symlinks.filter((link) =>
      callers.some((caller) => caller.hides(link) && !caller.hides(parentOf(link))),
    );
    this.aliases = [...new Set([...denied.flatMap(([, paths]) => paths), ...links])].sort().flatMap((name) => {
      const real = disk.locate(name)?.path;
      return real && foldCase(real) !== foldCase(name) ? { from: real, to: name } : [];
    });
    const views = callers.map(({ agent, viewKey }) => [agent, viewKey]);
    this.stored = { key: revisionOf(JSON.stringify([views, this.aliases])), denied };
  }

  /** The hidden name that leads to `path`, if there is one. */
  aliasOf(access: Access, path: string): string | undefined {
    for (const alias of this.aliases) {
      if (isWithin(path, alias.from) && access.hides(movedPath(path, alias))) return movedPath(path, alias);
    }
    return undefined;
  }

  hiddenByName(path: string): string[] {
    return this.agents((caller) => caller.hides(path) || this.aliasOf(caller, path) !== undefined);
  }

  /** Whom all that is put directly in this folder is hidden from. */
  hiddenFolder(folder: string): string[] {
    return folder === '' ? [] : this.hiddenByName(anyPathIn(folder));
  }

  hiddenFrom(file: Judged): string[] {
    const byName = this.hiddenByName(file.path);
    return this.agents((caller) => names(byName, caller.agent) || !!tagDenial(caller, file));
  }

  /** Whom a path is hidden or held from, by its name and by the record of the file there. */
  keptFrom(path: string, record: FileRecord | undefined): string[] {
    return union(this.hiddenByName(path), record?.hiddenFrom, record?.hold?.agents);
  }

  /** The agents of which `test` is true. */
  agents(test: (caller: Access) => boolean): string[] {
    const found: string[] = [];
    for (const caller of this.callers) {
      if (!test(caller)) continue;
      if (caller.agent === EVERYONE) return [EVERYONE];
      found.push(caller.agent);
    }
    return found.sort();
  }
}
