import fs from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { textOf } from '../base/bytes';
import { GateError, invalidArgument, messageOf, systemCode } from '../base/errors';
import type { Settings } from '../policy/schema';
import { vaultPolicy, type VaultPolicy } from '../policy/vault-policy';
import { writeAtomic } from '../state/files';
import { parseSettings } from './parse';
import type { Stored } from './stored';

/** Two writes this close together may leave the same size and times, so until then the bytes are compared. */
const SAME_TICK_MS = 50;

type Content = { text: string; settings: Settings; policies: Map<string | undefined, VaultPolicy> } | SettingsFault;

/** The settings file cannot be read or understood. */
export class SettingsFault extends GateError {}

/**
 * The one reader and writer of a settings file. Every question looks at the disk first, so a change applies from the
 * next request. A file that cannot be understood gives its fault as the answer, and is never written to.
 */
export class SettingsFile {
  private stamp?: string;
  private justWritten = false;
  private content?: Content;
  /** What gave the last fault: the file's bytes, or the system's error code if it could not be read. */
  private faultSource?: Buffer | string;

  constructor(
    readonly path: string,
    private readonly options: { onChange?: () => void; check?: (settings: Settings) => void } = {},
  ) {}

  /** What is wrong with the file, if anything. */
  fault(): string | undefined {
    const content = this.load();
    return content instanceof SettingsFault ? content.message : undefined;
  }

  settings(): Settings {
    return this.valid().settings;
  }

  /** A copy, free to change. */
  stored(): Stored {
    return JSON.parse(this.valid().text) as Stored;
  }

  /** For the gate. Agents are not told the fault, which may quote a hidden name. */
  policy(vaultId?: string): VaultPolicy {
    const content = this.load();
    if (content instanceof SettingsFault) throw notServed();
    let policy = content.policies.get(vaultId);
    if (!policy) content.policies.set(vaultId, (policy = vaultPolicy(content.settings, vaultId)));
    return policy;
  }

  createIfMissing(): void {
    if (fs.lstatSync(this.path, { throwIfNoEntry: false })) return;
    writeAtomic(this.path, '{}\n');
  }

  /** Reads, changes, validates and replaces the file in one synchronous step, so edits cannot interleave. */
  edit<Result>(change: (stored: Stored) => Result): Result {
    const stored = this.stored();
    const before = format(stored);
    const result = change(stored);
    const text = format(stored);
    if (text === before) return result;
    parseSettings(text);
    writeAtomic(fs.realpathSync(this.path), text);
    this.load();
    return result;
  }

  private valid(): Exclude<Content, SettingsFault> {
    const content = this.load();
    if (content instanceof SettingsFault) throw content;
    return content;
  }

  private load(): Content {
    const earlier = this.content;
    let content: Content;
    let bytes: Buffer | undefined;
    try {
      const { ino, size, mtimeMs, ctimeMs } = fs.statSync(this.path);
      const stamp = `${ino} ${size} ${mtimeMs} ${ctimeMs}`;
      if (earlier && stamp === this.stamp && !this.justWritten) return earlier;
      this.justWritten = Math.abs(Date.now() - ctimeMs) < SAME_TICK_MS;
      content = this.parse((bytes = fs.readFileSync(this.path)));
      this.stamp = stamp;
    } catch (error) {
      this.stamp = undefined;
      const source = bytes ?? systemCode(error);
      if (earlier instanceof SettingsFault && isDeepStrictEqual(source, this.faultSource)) return earlier;
      this.faultSource = source;
      const cause = source === 'ENOENT' ? 'The settings file does not exist.' : messageOf(error);
      content = new SettingsFault('invalid_argument', `${this.path}: ${cause}`);
    }
    this.content = content;
    if (content !== earlier) this.options.onChange?.();
    return content;
  }

  private parse(bytes: Buffer): Content {
    const text = textOf(bytes)?.replace(/^\uFEFF/, '');
    if (text === undefined) throw invalidArgument('The settings are not UTF-8 text. Save them as UTF-8.');
    if (this.content && 'text' in this.content && this.content.text === text) return this.content;
    const settings = parseSettings(text);
    this.options.check?.(settings);
    return { text, settings, policies: new Map() };
  }
}

export function notServed(): GateError {
  return new GateError('internal', "This vault is not served until its owner mends Vault Gate's settings.");
}

function format(stored: Stored): string {
  return `${JSON.stringify(stored, null, 2)}\n`;
}
