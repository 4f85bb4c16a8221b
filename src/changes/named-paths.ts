import { notFound, type GateError } from '../base/errors';
import { requireApp, type HostApp } from '../base/host';
import { invalidPath, normalizePath } from '../base/paths';
import type { VaultConfig } from '../disk/config';
import type { VisibleFiles } from '../index/visible-files';
import type { Reader } from '../index/visible-index';
import type { Access } from '../policy/access';
import type { Call } from '../policy/call';
import { withReadScope } from '../policy/rights';
import { isPeriodAlias, loadLanguages, mentionsPeriod, periodicNote, type PeriodicNote } from './periodic-notes';

/** Turns a caller's spelling of a path, `@daily` and `@active` included, into a path of the vault. */
export class NamedPaths {
  private readonly indexes = new WeakMap<Call, Reader>();

  constructor(
    private readonly config: VaultConfig,
    private readonly files: VisibleFiles,
    private readonly now: () => number,
    private readonly app?: HostApp,
  ) {}

  /** Call before the call runs. Finding a periodic note takes the index, and the names of dates in every language. */
  async prepare(call: Call): Promise<void> {
    if (!mentionsPeriod(call.args)) return;
    await loadLanguages();
    this.indexes.set(call, await this.files.index(withReadScope(call.access)));
  }

  /** `refuse` is asked about a periodic note's path before the caller can learn it from any reply. */
  resolve(
    call: Call,
    raw: string,
    refuse: (path: string) => GateError | undefined,
  ): { path: string; periodic?: PeriodicNote } {
    const { access, trace } = call;
    trace.latest = raw;
    const periodic = isPeriodAlias(raw) ? this.periodic(call, raw) : undefined;
    const path = periodic?.path ?? (raw === '@active' ? this.activePath(access) : normalizePath(raw));
    trace.path ??= path;
    trace.latest = path;
    const refusal = periodic && refuse(path);
    if (refusal) throw refusal;
    return { path, periodic };
  }

  private periodic(call: Call, raw: string): PeriodicNote {
    const index = this.indexes.get(call);
    if (!index) throw invalidPath(`Give ${JSON.stringify(raw)} as an argument of its own.`);
    return periodicNote(raw, { config: this.config, now: this.now(), isInObsidian: this.app !== undefined, index });
  }

  /** A hidden file in front looks like no file in front. */
  private activePath(access: Access): string {
    const active = requireApp(this.app, '@active').activePath();
    const found = active === undefined ? {} : this.files.open(withReadScope(access), normalizePath(active));
    if ('opened' in found) return found.opened.path;
    throw Object.assign(notFound('@active', found.denial), { subject: active });
  }
}
