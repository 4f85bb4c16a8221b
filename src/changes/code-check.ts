import { NOTHING } from '../base/bytes';
import { runAtOnce, type Steps } from '../base/pace';
import { extensionOf } from '../base/paths';
import type { VaultConfig } from '../disk/config';
import { codeFinder, isExecutableType } from '../markdown/code';

export interface Version {
  path: string;
  bytes: Buffer;
  /** For a template: what a piece of its code becomes in the new note. */
  fill?: (code: string) => string;
}

/** Decides whether a change would hand code to a plugin that runs it. The plugins are looked up once a change. */
export class CodeCheck {
  private finder?: ReturnType<typeof codeFinder>;
  private readonly found = new WeakMap<Buffer, { path: string; code: string[] }>();

  constructor(private readonly config: VaultConfig) {}

  private *codeOf({ path, bytes, fill }: Version): Steps<string[]> {
    return (yield* this.codeIn(path, bytes)).map((code) => fill?.(code) ?? code);
  }

  private *codeIn(path: string, bytes: Buffer): Steps<string[]> {
    const known = this.found.get(bytes);
    if (known?.path === path) return known.code;
    const code = yield* (this.finder ??= codeFinder(this.config.plugins.all()))(path, bytes);
    this.found.set(bytes, { path, code });
    return code;
  }

  /** Whether a plugin runs the file at `path` whatever it holds, as in a folder of scripts. */
  runsAnythingAt(path: string): boolean {
    return runAtOnce(this.codeIn(path, NOTHING)).length > 0;
  }

  /** Whether `next` is a script, or holds code that none of the `earlier` versions of the same type held. */
  addsCode(next: Version, earlier: readonly Version[]): boolean {
    return runAtOnce(this.addsCodeInSteps(next, earlier));
  }

  /** What it finds is kept, so that `addsCode` then has next to nothing to do for the same bytes. */
  *addsCodeInSteps(next: Version, earlier: readonly Version[]): Steps<boolean> {
    if (isExecutableType(next.path)) return true;
    const code = yield* this.codeOf(next);
    if (code.length === 0) return false;
    const known = new Map<string, number>();
    for (const version of earlier.filter(({ path }) => extensionOf(path) === extensionOf(next.path))) {
      for (const snippet of yield* this.codeOf(version)) known.set(snippet, (known.get(snippet) ?? 0) + 1);
    }
    return code.some((snippet) => {
      const left = known.get(snippet) ?? 0;
      known.set(snippet, left - 1);
      return left <= 0;
    });
  }
}
