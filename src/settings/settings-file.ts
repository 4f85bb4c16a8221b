import fs from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { textOf } from '../base/bytes';
import { GateError, invalidArgument, messageOf, systemCode } from '../base/errors';
import { remember } from '../base/lists';
import { briefly } from '../base/retry';
import type { Settings } from '../policy/schema';
import { vaultPolicy, type VaultPolicy } from '../policy/vault-policy';
import { unlessMissing, writeAtomic } from '../state/files';
import { SettingsFault, SettingsLost } from './faults';
import { parseSettings } from './parse';
import type { Stored } from './stored';

/** Two writes this close together may leave the same size and times, so until then the bytes are compared. */
const SAME_TICK_MS = 50;

type Content = { text: string; settings: Settings; policies: Map<string | undefined, VaultPolicy> } | SettingsFault;

/**
 * The one reader and writer of a settings file. Every question looks at the disk first, so a change applies from the
 * next request. A file that cannot be understood gives its fault as the answer, and is never written to.
 */
export class SettingsFile {
  private stamp?: string;
  private justWritten = false;
  private content?: Content;
  /** The file as it was when `stamp` was taken. */
  private bytes?: Buffer;
  /** What gave the last fault: the file's bytes, or the system's error code if it could not be read. */
  private faultSource?: Buffer | string;

  constructor(
    readonly path: string,
    private readonly onChange?: () => void,
  ) {}

  /** What is wrong with the file, if anything. */
  fault(): SettingsFault | undefined {
    const content = this.load();
    return content instanceof SettingsFault ? content : undefined;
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
    return remember(content.policies, vaultId, () => vaultPolicy(content.settings, vaultId));
  }

  /** The port to serve on. 0 picks a free one. */
  port(): number {
    return this.settings().port ?? 0;
  }

  /** Reads, changes, validates and replaces the file in one synchronous step, so edits cannot interleave. */
  edit<Result>(change: (stored: Stored) => Result): Result {
    const stored = this.stored();
    const before = formatSettings(stored);
    const result = change(stored);
    if (formatSettings(stored) === before) return result;
    checkSettings(stored);
    this.write(stored);
    this.load();
    return result;
  }

  /** Gives the text to serve under, for a file that has just been read and found valid. */
  protected admit(text: string): string {
    return text;
  }

  /** Gives the text that was written. */
  protected write(stored: Stored): string {
    const text = formatSettings(stored);
    writeAtomic(unlessMissing(() => fs.realpathSync(this.path)) ?? this.path, text);
    return text;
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
      const { ino, size, mtimeMs, ctimeMs } = briefly(() => fs.statSync(this.path));
      const stamp = `${ino} ${size} ${mtimeMs} ${ctimeMs}`;
      if (earlier && stamp === this.stamp && !this.justWritten) return earlier;
      this.justWritten = Math.abs(Date.now() - ctimeMs) < SAME_TICK_MS;
      bytes = briefly(() => fs.readFileSync(this.path));
      if (earlier && stamp === this.stamp && this.bytes?.equals(bytes)) return earlier;
      content = this.parse(bytes);
      [this.stamp, this.bytes] = [stamp, bytes];
    } catch (error) {
      this.stamp = undefined;
      const source = bytes ?? systemCode(error);
      if (earlier instanceof SettingsFault && isDeepStrictEqual(source, this.faultSource)) return earlier;
      this.faultSource = source;
      content = faultOf(error, source === 'ENOENT');
      content.detail = `${this.path}: ${content.detail}`;
    }
    this.content = content;
    if (content !== earlier) this.onChange?.();
    return content;
  }

  private parse(bytes: Buffer): Content {
    const read = textOf(bytes)?.replace(/^\uFEFF/, '');
    if (read === undefined) throw invalidArgument('The settings are not UTF-8 text. Save them as UTF-8.');
    const settings = parseSettings(read);
    const text = this.admit(read);
    const earlier = this.content instanceof SettingsFault ? undefined : this.content;
    if (earlier?.text === text) return earlier;
    return { text, settings: text === read ? settings : parseSettings(text), policies: new Map() };
  }
}

function faultOf(error: unknown, isMissing: boolean): SettingsFault {
  if (error instanceof SettingsFault) return error;
  if (isMissing) return new SettingsLost('The settings file is missing.', 'The settings file does not exist.');
  return new SettingsFault(
    systemCode(error) ? 'The disk refused the settings file or its copy.' : messageOf(error),
    messageOf(error),
  );
}

/** Throws what to tell the owner at the field whose value cannot be used. */
export function checkSettings(stored: Stored): void {
  try {
    parseSettings(formatSettings(stored));
  } catch (error) {
    throw error instanceof SettingsFault ? invalidArgument(error.advice) : error;
  }
}

export function notServed(): GateError {
  return new GateError('internal', "This vault is not served until its owner mends Vault Gate's settings.");
}

export function formatSettings(stored: Stored): string {
  return `${JSON.stringify(stored, null, 2)}\n`;
}
