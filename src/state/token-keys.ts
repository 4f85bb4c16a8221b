import fs from 'node:fs';
import path from 'node:path';
import type { JWK } from 'jose';
import * as z from 'zod';
import { GateError } from '../base/errors';
import { listDir, readVersioned, writeAtomic } from './files';

const ID = /^[0-9a-f-]{36}$/;

const keySchema = z.object({
  version: z.literal(1),
  id: z.string(),
  audience: z.string(),
  agent: z.string(),
  scopes: z.array(z.string()),
  issued: z.number(),
  expires: z.number(),
  publicKey: z.object({ kty: z.string(), crv: z.string(), x: z.string(), y: z.string() }),
});
const useSchema = z.object({ version: z.literal(1), time: z.number() });

export type TokenKey = z.output<typeof keySchema>;

/**
 * One file for each token's public key, written once and never rewritten, so that processes need no lock and none can
 * bring a revoked key back. The last use is kept in a second file for the same reason.
 */
export class TokenKeys {
  private readonly dir: string;

  constructor(
    stateDir: string,
    private readonly audience: string,
  ) {
    this.dir = path.join(stateDir, 'tokens');
  }

  add(info: Omit<TokenKey, 'version' | 'audience' | 'publicKey'>, publicKey: JWK): void {
    writeAtomic(
      this.file(info.id, 'json'),
      JSON.stringify({ version: 1, audience: this.audience, ...info, publicKey }),
    );
  }

  /** `id` may be any text that a caller sent. */
  has(id: string): boolean {
    return ID.test(id) && fs.existsSync(this.file(id, 'json'));
  }

  /** A damaged key opens nothing, and spoils no other. */
  get(id: string): TokenKey | undefined {
    const key = this.has(id) ? readIntact(this.file(id, 'json'), keySchema) : undefined;
    return key?.audience === this.audience && key.id === id ? key : undefined;
  }

  all(): TokenKey[] {
    const files = listDir(this.dir).filter((name) => name.endsWith('.json'));
    return files.flatMap((name) => this.get(path.basename(name, '.json')) ?? []);
  }

  remove(id: string): void {
    if (!this.get(id)) return;
    fs.rmSync(this.file(id, 'json'), { force: true });
    fs.rmSync(this.file(id, 'used'), { force: true });
  }

  lastUse(id: string): number | undefined {
    return readIntact(this.file(id, 'used'), useSchema)?.time;
  }

  noteUse(id: string, time: number): void {
    try {
      if (!this.has(id) || time <= (this.lastUse(id) ?? -Infinity)) return;
      writeAtomic(this.file(id, 'used'), JSON.stringify({ version: 1, time }));
    } catch {
      // The last use is only shown to the owner. A full disk must not lock agents out.
    }
  }

  private file(id: string, extension: string): string {
    return path.join(this.dir, `${id}.${extension}`);
  }
}

function readIntact<Schema extends z.ZodType>(file: string, schema: Schema): z.output<Schema> | undefined {
  try {
    return readVersioned(file, schema);
  } catch (error) {
    if (error instanceof GateError) return undefined;
    throw error;
  }
}
