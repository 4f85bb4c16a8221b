import { notFound, type GateError } from '../base/errors';
import { requireApp, type HostApp } from '../base/host';
import { normalizePath } from '../base/paths';
import type { VaultConfig } from '../disk/config';
import type { VisibleFiles } from '../index/visible-files';
import type { Access } from '../policy/access';
import type { Call } from '../policy/call';
import { withReadScope } from '../policy/rights';
import { dailyNote, type DailyNote } from './conventions';

/** Turns a caller's spelling of a path, `@daily` and `@active` included, into a path of the vault. */
export class NamedPaths {
  constructor(
    private readonly config: VaultConfig,
    private readonly files: VisibleFiles,
    private readonly now: () => number,
    private readonly app?: HostApp,
  ) {}

  /** `refuse` is asked about a daily note's path before the caller can learn it from any reply. */
  resolve(
    { access, trace }: Call,
    raw: string,
    refuse: (path: string) => GateError | undefined,
  ): { path: string; daily?: DailyNote } {
    trace.latest = raw;
    const daily = dailyNote(this.config, raw, this.now());
    const path = daily?.path ?? (raw === '@active' ? this.activePath(access) : normalizePath(raw));
    trace.path ??= path;
    trace.latest = path;
    const refusal = daily && refuse(path);
    if (refusal) throw refusal;
    return { path, daily };
  }

  /** A hidden file in front looks like no file in front. */
  private activePath(access: Access): string {
    const active = requireApp(this.app, '@active').activePath();
    const found = active === undefined ? {} : this.files.open(withReadScope(access), normalizePath(active));
    if ('opened' in found) return found.opened.path;
    throw Object.assign(notFound('@active', found.denial), { subject: active });
  }
}
