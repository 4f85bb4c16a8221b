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

  constructor(private readonly config: VaultConfig) {}

  private codeIn(path: string, content: string | Buffer): string[] {
    return (this.finder ??= codeFinder(this.config.plugins.all()))(path, content);
  }

  /** Whether a plugin runs the file at `path` whatever it holds, as in a folder of scripts. */
  runsAnythingAt(path: string): boolean {
    return this.codeIn(path, '').length > 0;
  }

  /** Whether `next` is a script, or holds code that none of the `earlier` versions of the same type held. */
  addsCode(next: Version, earlier: readonly Version[]): boolean {
    if (isExecutableType(next.path)) return true;
    const codeOf = ({ path, bytes, fill }: Version): string[] =>
      this.codeIn(path, bytes).map((code) => fill?.(code) ?? code);
    const code = codeOf(next);
    if (code.length === 0) return false;
    const known = new Map<string, number>();
    for (const version of earlier.filter(({ path }) => extensionOf(path) === extensionOf(next.path))) {
      for (const snippet of codeOf(version)) known.set(snippet, (known.get(snippet) ?? 0) + 1);
    }
    return code.some((snippet) => {
      const left = known.get(snippet) ?? 0;
      known.set(snippet, left - 1);
      return left <= 0;
    });
  }
}
