import { extensionOf } from '../base/paths';
import type { VaultConfig } from '../disk/config';
import { CODE_PLUGINS, isExecutableType, runnableCode } from '../markdown/code';

export interface Version {
  path: string;
  bytes: Buffer;
}

/** Decides whether a change would hand code to a plugin that runs it. The plugins are looked up once a change. */
export class CodeCheck {
  private installed?: ReadonlyMap<string, unknown>;

  constructor(private readonly config: VaultConfig) {}

  private get plugins(): ReadonlyMap<string, unknown> {
    return (this.installed ??= this.config.plugins(CODE_PLUGINS));
  }

  /** Whether a plugin runs the file at `path` whatever it holds, as in a folder of scripts. */
  runsAnythingAt(path: string): boolean {
    return runnableCode(path, '', this.plugins).length > 0;
  }

  /** Whether `next` is a script, or holds code that none of the `earlier` versions of the same type held. */
  addsCode(next: Version, earlier: readonly Version[]): boolean {
    if (isExecutableType(next.path)) return true;
    const { plugins } = this;
    const codeOf = ({ path, bytes }: Version): string[] => runnableCode(path, bytes.toString(), plugins);
    const code = plugins.size > 0 ? codeOf(next) : [];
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
