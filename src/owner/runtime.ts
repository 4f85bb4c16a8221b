import { clearInterval, setInterval } from 'node:timers';
import type { AuditEntry, CloudEvent } from '../audit/audit';
import { GateError, messageOf } from '../base/errors';
import type { Host } from '../base/host';
import { Turns } from '../base/pace';
import { modelOpener } from '../embedding/model';
import { Gate } from '../gate/gate';
import type { VaultPolicy } from '../policy/vault-policy';
import { isPortTaken, ServerRunner } from '../server/runner';
import { SettingsFault, SettingsLost } from '../settings/faults';
import { PluginSettings } from '../settings/plugin-settings';
import { sharedModelsDir } from '../state/location';
import type { CheckReport, ServerStatus, Snapshot } from './api';
import { checkInstallation } from './check/check';
import type { Probe } from './check/probe';
import { Pairings } from './pairings';
import { Previews } from './preview/previews';
import { Renames } from './renames';
import { Notifier, contentsOf, NO_CONTENTS } from './snapshot';

/** How often to look for what raises no event here: expiry, and the work of other processes. */
const POLL_MS = 2000;

/** Which of the snapshot's versions each of the gate's events raises. */
const VERSIONS = { index: 'preview', hiding: 'hiding', journal: 'changes', meaning: undefined } as const;

export interface ServiceOptions {
  root: string;
  name: string;
  /** The plugin's `data.json`. */
  settingsFile: string;
  host: Host;
  probe: Probe;
  onEvent?: (event: CloudEvent) => void;
  now?: () => number;
  approvalWaitMs?: number;
}

/**
 * Keeps the plugin's gate and server in step with its settings file, and takes the snapshot of them. Nothing touches
 * the disk before `start`.
 */
export class PluginRuntime {
  readonly file: PluginSettings;
  readonly notifier = new Notifier();
  readonly pairings = new Pairings(() => this.changed());
  readonly renames: Renames;
  private readonly runner = new ServerRunner((request) => this.pairings.ask(request));
  private status: ServerStatus = { state: 'stopped' };
  private readonly updates = new Turns();
  private previews?: Previews;
  private readonly versions = { preview: 0, hiding: 0, activity: 0, changes: 0 };
  private current?: Snapshot;
  private checking?: Promise<CheckReport>;
  /** Set from `start` until `stop`. */
  private timer?: NodeJS.Timeout;
  /** The end of the log when it was last read. Absent until the owner looks, as the log may be long. */
  private logEnd?: string;

  constructor(private readonly options: ServiceOptions) {
    this.file = new PluginSettings(options.settingsFile, options.root, () => this.settingsChanged());
    this.renames = new Renames(this.file, options.root, () => this.gate?.hiding);
  }

  get gate(): Gate | undefined {
    return this.runner.gates[0];
  }

  async start(): Promise<void> {
    this.timer ??= setInterval(() => this.poll(), POLL_MS).unref();
    if (this.status.state !== 'serving') this.status = { state: 'starting' };
    const started = this.queueUpdate({ create: true });
    this.changed();
    await started;
    await this.followRenames();
  }

  async stop(): Promise<void> {
    clearInterval(this.timer);
    this.timer = undefined;
    this.pairings.declineAll();
    if (this.checking) await this.checking;
    this.renames.catchUp();
    await this.queueUpdate();
    this.notifier.flush();
  }

  /** Resolves once the server and the rules match the settings file. */
  async follow(): Promise<void> {
    await this.queueUpdate();
    await this.followRenames();
  }

  private async followRenames(): Promise<void> {
    this.renames.catchUp();
    // While the index is being built, `update` would wait for it. A failure shows with the next call.
    if (this.gate && !this.gate.catalogue.progress()) await this.gate.hiding.update().catch(() => undefined);
    this.changed();
  }

  /** Throws why the vault is not open. */
  opened(): { gate: Gate; previews: Previews } {
    const { gate, status } = this;
    if (gate && this.previews) return { gate, previews: this.previews };
    throw new GateError('conflict', 'message' in status ? status.message : 'Vault Gate is not running yet.');
  }

  /** The MCP address. Throws while this vault is not served there, as it may then be another program's. */
  address(): string {
    const { server } = this.snapshot();
    if (server.state === 'serving') return server.url;
    const cause = 'message' in server ? ` ${server.message}` : '';
    throw new GateError('conflict', `No app can be set up until Vault Gate is serving.${cause}`);
  }

  /** One check runs at a time. */
  check(): Promise<CheckReport> {
    const facts = [`Server: ${this.snapshot().server.state}`];
    if (this.gate && !this.file.fault() && this.file.twinState() !== undefined) {
      facts.push('The command line has other tokens and history for this vault, as a sandbox keeps the two apart.');
    }
    const options = { ...this.options, facts, serving: this.runner.serving.bind(this.runner) };
    return (this.checking ??= checkInstallation(options).finally(() => (this.checking = undefined)));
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
    if (version === 'hiding') this.versions.preview++;
    this.current = undefined;
    this.notifier.changed();
  }

  private takeSnapshot(): Snapshot {
    let server = this.status;
    let contents = NO_CONTENTS;
    if (server.state !== 'stopped' && server.state !== 'starting') {
      const fault = this.file.fault();
      try {
        if (fault !== undefined) server = this.damagedBy(fault);
        else if (this.renames.fault !== undefined) server = { state: 'failed', message: this.renames.fault };
        if (fault === undefined) contents = contentsOf(this.file, this.gate);
      } catch (error) {
        server = { state: 'failed', message: messageOf(error) };
      }
    }
    return {
      server,
      ...contents,
      pairings: this.pairings.list(),
      lapsedPairings: this.pairings.lapsed(),
      versions: { ...this.versions },
    };
  }

  private damagedBy(fault: SettingsFault): ServerStatus {
    const { message, detail } = fault;
    return { state: 'damaged', message, detail, isLost: fault instanceof SettingsLost, lastGood: this.file.lastGood() };
  }

  /** Updates run one at a time and never reject: a failure becomes the status. */
  private queueUpdate({ create = false } = {}): Promise<void> {
    return this.updates.run(async () => {
      this.status = await this.update(create).catch(async (error: unknown): Promise<ServerStatus> => {
        await this.runner.stopListening();
        return error instanceof SettingsFault ? this.damagedBy(error) : { state: 'failed', message: messageOf(error) };
      });
      this.changed();
    });
  }

  private async update(create: boolean): Promise<ServerStatus> {
    const { file, runner } = this;
    if (!this.timer) {
      await runner.close();
      return { state: 'stopped' };
    }
    if (create) file.createIfNew();
    const { id, stateDir } = file.identify();
    await runner.setGates([{ key: stateDir }], () => this.openGate(id, stateDir));
    this.gate?.meaning.follow();
    const port = file.port();
    try {
      const listening = await (port === 0 ? runner.listenAndKeepPort(file) : runner.listen(port));
      return { state: 'serving', port: listening, url: `http://127.0.0.1:${listening}/mcp` };
    } catch (error) {
      if (!isPortTaken(error)) throw error;
      return { state: 'port-taken', port, message: messageOf(error) };
    }
  }

  private openGate(id: string, stateDir: string): Gate {
    const { root, name, now, approvalWaitMs } = this.options;
    const loadPolicy = (): VaultPolicy => {
      if (this.renames.fault !== undefined)
        throw new GateError('internal', 'This vault is not served until its owner has looked at Vault Gate.');
      return this.file.policy();
    };
    const host = this.renames.watching(this.options.host);
    const openModel = modelOpener({ stateDir, base: root, models: [sharedModelsDir()] });
    const gate = new Gate({ id, name, root, stateDir, loadPolicy, host, openModel, now, approvalWaitMs });
    this.previews = new Previews(gate, this.file);
    gate.onChange((what) => this.changed(VERSIONS[what]));
    gate.audit.subscribe((event) => {
      this.changed('activity');
      this.options.onEvent?.(event);
    });
    return gate;
  }

  private settingsChanged(): void {
    this.changed('preview');
    if (this.timer) void this.follow();
  }

  private async pollLog(): Promise<void> {
    const before = this.logEnd;
    if (before === undefined) return;
    await this.log();
    if (this.logEnd === before) return;
    this.changed('activity');
    this.changed('changes');
  }

  private poll(): void {
    // A log that cannot be read says so when the owner next asks for it.
    this.pollLog().catch(() => undefined);
    this.gate?.hiding.current().catch(() => undefined);
    const before = JSON.stringify(this.current);
    if (this.current && JSON.stringify(this.takeSnapshot()) === before) return;
    this.changed();
  }
}
