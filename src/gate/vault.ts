import { join } from 'node:path';
import type { Host } from '../base/host';
import { VaultConfig } from '../disk/config';
import { Disk } from '../disk/disk';
import { Siblings } from '../disk/siblings';
import { Writer } from '../disk/writer';
import { Catalogue } from '../index/catalogue';
import { VisibleIndexes, type VisibleIndex } from '../index/visible-index';
import { Applier } from '../journal/applier';
import { Journal } from '../journal/journal';
import { Notices } from '../journal/notices';
import { Proposals } from '../journal/proposals';
import { pathsOf } from '../journal/steps';
import type { Access } from '../policy/access';
import { callersOf, type VaultPolicy } from '../policy/vault-policy';

const APPROVAL_WAIT_MS = 20_000;

export interface VaultOptions {
  /** Names the vault in tokens, URLs and metrics. */
  id: string;
  name: string;
  root: string;
  stateDir: string;
  /** Called for each request. Throws while the settings are damaged. */
  policy: () => VaultPolicy;
  host?: Host;
  now?: () => number;
  approvalWaitMs?: number;
}

export type ChangeKind = 'index' | 'journal';

/** One vault's disk, index and journal, with no caller in mind. Only views and the gate hold it. */
export class Vault {
  readonly name: string;
  readonly host?: Host;
  readonly now: () => number;
  readonly policy: () => VaultPolicy;
  readonly approvalWaitMs: number;
  readonly disk: Disk;
  readonly siblings: Siblings;
  readonly config: VaultConfig;
  readonly catalogue: Catalogue;
  readonly journal: Journal;
  readonly proposals: Proposals;
  readonly notices: Notices;
  readonly listeners = new Set<(what: ChangeKind) => void>();
  /** Aborts when the vault is no longer served. */
  readonly closing = new AbortController();
  /** Resolves once a change that a crash cut short has been settled. */
  readonly recovered: Promise<void>;
  private readonly sights: VisibleIndexes;
  private adopted?: VaultPolicy;

  constructor(options: VaultOptions) {
    this.name = options.name;
    this.host = options.host;
    this.now = options.now ?? Date.now;
    this.policy = () => this.adopt(options.policy());
    this.approvalWaitMs = options.approvalWaitMs ?? APPROVAL_WAIT_MS;
    this.disk = new Disk(options.root);
    this.siblings = new Siblings(this.disk);
    this.config = new VaultConfig(this.disk, options.host?.configDir);
    this.notices = new Notices(join(options.stateDir, 'recovered'), this.now);
    this.proposals = new Proposals(options.stateDir);
    const applier = new Applier(this.disk, new Writer(this.disk, this.siblings, this.host?.app), this.notices);
    this.journal = new Journal(options.stateDir, applier, this.now, (files) => {
      for (const path of files.flatMap(pathsOf)) this.catalogue.stale(path);
    });
    this.catalogue = new Catalogue(this.disk, () => this.announce('index'));
    this.sights = new VisibleIndexes(this.catalogue.tables);
    // Reads go on if the journal cannot be opened; the next change meets the same fault and reports it.
    this.recovered = this.journal
      .locked(() => this.journal.expire(this.policy().settings.journal))
      .catch(() => undefined);
  }

  /** The index as `access` sees it, once it holds every change that is known by now. */
  async sight(access: Access): Promise<VisibleIndex> {
    await this.catalogue.current();
    const sight = this.sights.of(access);
    await sight.ready;
    return sight;
  }

  announce(what: ChangeKind): void {
    for (const listener of this.listeners) listener(what);
  }

  async close(): Promise<void> {
    this.closing.abort();
    this.listeners.clear();
    await this.catalogue.close();
    await this.journal.close();
  }

  /** New rules may follow a rename that the watcher has not reported yet, and must not show what was under the old name. */
  private adopt(policy: VaultPolicy): VaultPolicy {
    const before = this.adopted;
    this.adopted = policy;
    if (!before || before === policy) return policy;
    for (const agent of callersOf(before)) {
      const kept = new Set(policy.deniedPaths(agent));
      const dropped = before.deniedPaths(agent).filter((path) => !kept.has(path));
      // A deny may spell its path in another case, so the whole vault is looked at again.
      if (dropped.some((path) => !this.siblings.identify(path))) this.catalogue.stale('');
    }
    return policy;
  }
}
