import { clearInterval, setInterval } from 'node:timers';
import type { AuditEntry, CloudEvent } from '../audit/audit';
import { GateError, messageOf, RetryCall } from '../base/errors';
import type { Host } from '../base/host';
import type { Gate } from '../gate/gate';
import { pluginSettings } from '../settings/plugin-settings';
import type { SettingsFile } from '../settings/settings-file';
import type { Snapshot } from './api';
import { Notifier } from './notifier';
import { Pairings } from './pairings';
import { Previews } from './preview/previews';
import { Renames } from './renames';
import { Serving } from './serving';
import { contentsOf, NO_CONTENTS } from './snapshot';

/** How often to look for what raises no event here: expiry, and the work of other processes. */
const LOOK_MS = 2000;

export interface ServiceOptions {
  root: string;
  name: string;
  /** The plugin's `data.json`. */
  settingsFile: string;
  host: Host;
  onEvent?: (event: CloudEvent) => void;
  now?: () => number;
  approvalWaitMs?: number;
}

/** The plugin's running parts, and the snapshot of them. Nothing touches the disk before `start`. */
export class LiveVault {
  readonly file: SettingsFile;
  readonly notifier = new Notifier();
  readonly pairings = new Pairings(() => this.changed());
  readonly renames: Renames;
  readonly serving: Serving;
  private previews?: Previews;
  private readonly versions = { preview: 0, activity: 0, changes: 0 };
  private current?: Snapshot;
  private timer?: NodeJS.Timeout;
  /** The end of the log when it was last read. Absent until the owner looks, as the log may be long. */
  private logEnd?: string;

  constructor(private readonly options: ServiceOptions) {
    this.file = pluginSettings(options.settingsFile, () => this.settingsChanged());
    this.renames = new Renames(
      this.file,
      options.root,
      () => this.serving.gate,
      () => this.changed(),
    );
    this.serving = new Serving({
      ...options,
      host: this.renames.watching(options.host),
      file: this.file,
      pairing: (request) => this.pairings.ask(request),
      beforePolicy: () => {
        if (this.renames.pending) throw new RetryCall();
      },
      onGate: (gate) => this.listenTo(gate),
      onStatus: () => this.changed(),
    });
  }

  async start(): Promise<void> {
    this.timer ??= setInterval(() => this.look(), LOOK_MS).unref();
    const started = this.serving.start();
    this.changed();
    await started;
    await this.renames.catchUp();
  }

  async stop(): Promise<void> {
    clearInterval(this.timer);
    this.timer = undefined;
    this.pairings.declineAll();
    await Promise.all([this.serving.stop(), this.renames.catchUp()]);
    this.notifier.flush();
  }

  /** Resolves once the server and the rules match the settings file. */
  async follow(): Promise<void> {
    await this.serving.follow();
    await this.renames.catchUp();
  }

  /** Throws why the vault is not open. */
  opened(): { gate: Gate; previews: Previews } {
    const { gate, status } = this.serving;
    if (gate && this.previews) return { gate, previews: this.previews };
    throw new GateError('conflict', 'message' in status ? status.message : 'Vault Gate is not running yet.');
  }

  async log(): Promise<readonly AuditEntry[]> {
    const entries = await this.opened().gate.audit.entries();
    this.logEnd = `${entries.length} ${entries.at(-1)?.time}`;
    return entries;
  }

  snapshot(): Snapshot {
    return (this.current ??= this.takeSnapshot());
  }

  changed(version?: keyof Snapshot['versions']): void {
    if (version) this.versions[version]++;
    this.current = undefined;
    this.notifier.changed();
  }

  private takeSnapshot(): Snapshot {
    let server = this.serving.status;
    let contents = NO_CONTENTS;
    if (server.state !== 'stopped' && server.state !== 'starting') {
      const fault = this.file.fault();
      try {
        if (fault !== undefined) server = { state: 'damaged', message: fault };
        else if (this.renames.fault !== undefined) server = { state: 'failed', message: this.renames.fault };
        if (fault === undefined) contents = contentsOf(this.file, this.serving.gate, this.renames.pending);
      } catch (error) {
        server = { state: 'failed', message: messageOf(error) };
      }
    }
    return {
      vaultName: this.options.name,
      server,
      ...contents,
      keptHidden: this.renames.keptHidden(),
      pairings: this.pairings.list(),
      versions: { ...this.versions },
    };
  }

  private listenTo(gate: Gate): void {
    this.previews = new Previews(gate, this.file);
    gate.onChange((what) => this.changed(what === 'index' ? 'preview' : 'changes'));
    gate.audit.subscribe((event) => {
      this.changed('activity');
      this.options.onEvent?.(event);
    });
  }

  private settingsChanged(): void {
    this.changed('preview');
    if (this.timer) void this.follow();
  }

  private async lookAtLog(): Promise<void> {
    const before = this.logEnd;
    if (before === undefined) return;
    await this.log();
    if (this.logEnd === before) return;
    this.changed('activity');
    this.changed('changes');
  }

  private look(): void {
    // A log that cannot be read says so when the owner next asks for it.
    this.lookAtLog().catch(() => undefined);
    const before = JSON.stringify(this.current);
    if (this.current && JSON.stringify(this.takeSnapshot()) === before) return;
    this.changed();
  }
}
