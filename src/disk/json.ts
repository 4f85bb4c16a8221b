import fs from 'node:fs';
import { GateError } from '../base/errors';
import { briefly } from '../base/retry';

export type Json = Record<string, unknown>;

/** Undefined when the file is absent or damaged. */
export function readJson(file: string): Json | undefined {
  try {
    const json: unknown = JSON.parse(new TextDecoder().decode(briefly(() => fs.readFileSync(file))));
    return typeof json === 'object' && json !== null ? (json as Json) : undefined;
  } catch {
    return undefined;
  }
}

/** A settings file of Obsidian or of a plugin; empty when it is absent. An error calls it by `name`. */
export function readSettings(file: string, name: string): Json {
  const json = fs.existsSync(file) ? readJson(file) : {};
  if (json) return json;
  throw new GateError('internal', `The vault's settings file ${name} is damaged. Tell the vault's owner.`);
}
