import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { listDir, readIntact, writeAtomic } from './files';

const ID = /^[0-9a-f-]{36}$/;

const keySchema = z.object({
  version: z.literal(1),
  id: z.string(),
  audience: z.string(),
  agent: z.string(),
  scopes: z.array(z.string()),
  issued: z.number(),
  expires: z.number(),
  /** The tokens that end when this one is first used. */
  replaces: z.array(z.string()).optional(),
  /** The app that got this token by pairing. */
  pairedApp: z.string().optional(),
  publicKey: z.object({ kty: z.string(), crv: z.string(), x: z.string(), y: z.string() }),
});
const useSchema = z.object({
  version: z.literal(1),
  time: z.number(),
  /** What the MCP clients that used the token call themselves. */
  apps: z.array(z.string()).optional(),
  userAgent: z.string().optional(),
});

export type TokenKey = z.output<typeof keySchema>;
export type TokenUse = Omit<z.output<typeof useSchema>, 'version'>;

/**
 * One file for each token's public key, written once and never rewritten, so that processes need no lock and none can
 * bring a revoked key back. Its use is kept in a second file for the same reason.
 */
export class TokenKeys {
  private readonly dir: string;

  constructor(
    stateDir: string,
    private readonly audience: string,
  ) {
    this.dir = path.join(stateDir, 'tokens');
  }

  add(info: Omit<TokenKey, 'version' | 'audience' | 'publicKey'>, publicKey: object): void {
    const key = { version: 1, audience: this.audience, ...info, publicKey };
    writeAtomic(this.file(info.id, 'json'), JSON.stringify(key));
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

  useOf(id: string): TokenUse | undefined {
    return readIntact(this.file(id, 'used'), useSchema);
  }

  saveUse(id: string, use: TokenUse): void {
    try {
      if (!this.has(id)) return;
      const time = Math.max(use.time, this.useOf(id)?.time ?? -Infinity);
      writeAtomic(this.file(id, 'used'), JSON.stringify({ version: 1, ...use, time }));
    } catch {
      // The use is only shown to the owner. A full disk must not lock agents out.
    }
  }

  private file(id: string, extension: string): string {
    return path.join(this.dir, `${id}.${extension}`);
  }
}
