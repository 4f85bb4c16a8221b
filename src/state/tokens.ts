import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { decodeProtectedHeader, exportJWK, generateKeyPair, jwtVerify, SignJWT, type JWK } from 'jose';
import * as z from 'zod';
import { GateError, invalidArgument } from '../base/errors';
import { listDir, readVersioned, writeAtomic } from './files';

const ALGORITHM = 'ES256';
/** The signature's last character has spare bits, which must be zero so that a token has one spelling. */
const TOKEN_SHAPE = /^[\w-]{1,256}\.[\w-]{1,8192}\.[\w-]{85}[AQgw]$/;
const LAST_USE_PRECISION_MS = 60_000;
const LATEST_DATE = 8.64e15;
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

type TokenKey = z.output<typeof keySchema>;

export interface TokenInfo {
  id: string;
  agent: string;
  scopes: string[];
  issued: number;
  expires: number;
  lastUsed?: number;
}

interface Verified {
  key: TokenKey;
  lastUsed?: number;
  savedUse?: number;
}

/**
 * One vault's tokens. Each is signed with a key pair of its own, whose private half is dropped at once: no secret is
 * stored, and to revoke is to delete the public key.
 */
export class TokenStore {
  private readonly keys: TokenKeys;
  private readonly verified = new Map<string, Verified>();

  constructor(
    stateDir: string,
    private readonly audience: string,
    private readonly now: () => number,
  ) {
    this.keys = new TokenKeys(stateDir, audience);
  }

  async issue(agent: string, scopes: readonly string[], ttlMs: number): Promise<{ token: string; info: TokenInfo }> {
    const issued = this.now();
    const info = { id: randomUUID(), agent, scopes: [...scopes], issued, expires: issued + ttlMs };
    if (!(ttlMs > 0 && info.expires <= LATEST_DATE))
      throw invalidArgument('A token needs a positive, finite lifetime.');
    const { publicKey, privateKey } = await generateKeyPair(ALGORITHM);
    const token = await new SignJWT({ scopes })
      .setProtectedHeader({ alg: ALGORITHM, typ: 'JWT', kid: info.id })
      .setSubject(agent)
      .setAudience(this.audience)
      .setJti(info.id)
      .setIssuedAt(Math.floor(issued / 1000))
      .setExpirationTime(Math.ceil(info.expires / 1000))
      .sign(privateKey);
    this.keys.add(info, await exportJWK(publicKey));
    return { token, info };
  }

  /** Checks a token's signature once, and its expiry and revocation, by any process, on every call. */
  async verify(token: string): Promise<{ agent: string; scopes: string[]; id: string }> {
    const known = this.verified.get(token) ?? { key: await this.checkSignature(token) };
    const { id, agent, scopes } = known.key;
    if (!this.keys.has(id)) {
      this.verified.delete(token);
      throw unknownToken();
    }
    this.checkExpiry(known.key);
    this.verified.set(token, known);
    known.lastUsed = this.now();
    if (Math.abs(known.lastUsed - (known.savedUse ?? -Infinity)) >= LAST_USE_PRECISION_MS) this.saveUse(known);
    return { agent, scopes, id };
  }

  /** Oldest first, expired ones included. Another process's last use is known to within a minute. */
  list(): TokenInfo[] {
    const uses = new Map([...this.verified.values()].map(({ key, lastUsed }) => [key.id, lastUsed]));
    const tokens = this.keys.all().map(({ id, agent, scopes, issued, expires }) => {
      const times = [uses.get(id), this.keys.lastUse(id)].filter((time) => time !== undefined);
      return { id, agent, scopes, issued, expires, ...(times.length > 0 && { lastUsed: Math.max(...times) }) };
    });
    return tokens.sort((a, b) => a.issued - b.issued);
  }

  revoke(id: string): void {
    this.keys.remove(id);
  }

  /** Gives the number of tokens revoked. */
  revokeAgent(agent: string): number {
    const keys = this.keys.all().filter((key) => key.agent === agent);
    for (const { id } of keys) this.keys.remove(id);
    return keys.length;
  }

  close(): void {
    for (const known of this.verified.values()) if (known.lastUsed !== known.savedUse) this.saveUse(known);
    this.verified.clear();
  }

  /** A token that names no stored key costs no cryptography, so a flood of them starves nobody. */
  private async checkSignature(token: string): Promise<TokenKey> {
    const id = keyIdOf(token);
    if (id === undefined) throw unauthorized('This is not a whole Vault Gate token. Check that it was copied in full');
    const key = this.keys.get(id);
    if (!key) throw unknownToken();
    this.checkExpiry(key);
    const expected = { audience: this.audience, subject: key.agent, currentDate: new Date(this.now()) };
    try {
      await jwtVerify(token, key.publicKey, { algorithms: [ALGORITHM], ...expected });
    } catch {
      throw unauthorized('The token has been altered. Check that it was copied exactly');
    }
    return key;
  }

  private checkExpiry({ expires }: TokenKey): void {
    if (this.now() >= expires) throw unauthorized(`The token expired at ${new Date(expires).toISOString()}. Renew it`);
  }

  private saveUse(known: Verified): void {
    known.savedUse = known.lastUsed;
    if (known.lastUsed !== undefined) this.keys.noteUse(known.key.id, known.lastUsed);
  }
}

/**
 * One file for each token's public key, written once and never rewritten, so that processes need no lock and none can
 * bring a revoked key back. The last use is kept in a second file for the same reason.
 */
class TokenKeys {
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

function keyIdOf(token: string): string | undefined {
  try {
    const { kid } = TOKEN_SHAPE.test(token) ? decodeProtectedHeader(token) : {};
    return typeof kid === 'string' ? kid : undefined;
  } catch {
    return undefined;
  }
}

function unknownToken(): GateError {
  return unauthorized('The token was revoked, or was not issued for this vault. Check the URL');
}

function unauthorized(cause: string): GateError {
  const remedy = `ask the vault's owner for a new token, from Vault Gate's settings in Obsidian or "vault-gate token"`;
  return new GateError('unauthorized', `${cause}, or ${remedy}.`);
}
