import { randomUUID } from 'node:crypto';
import { decodeProtectedHeader, exportJWK, generateKeyPair, jwtVerify, SignJWT } from 'jose';
import { GateError, invalidArgument } from '../base/errors';
import { TokenKeys, type TokenKey, type TokenUse } from './token-keys';

const ALGORITHM = 'ES256';
/** The signature's last character has spare bits, which must be zero so that a token has one spelling. */
const TOKEN_SHAPE = /^[\w-]{1,256}\.[\w-]{1,8192}\.[\w-]{85}[AQgw]$/;
const LAST_USE_PRECISION_MS = 60_000;
const LATEST_DATE = 8.64e15;
const APPS_KEPT = 3;

export interface TokenOptions {
  /** The tokens that end when this one is first used. */
  replaces?: string[];
  /** The app that gets this token by pairing. */
  pairedApp?: string;
}

export interface TokenInfo extends TokenOptions {
  id: string;
  agent: string;
  scopes: string[];
  issued: number;
  expires: number;
  lastUsed?: number;
  /** What the apps that used it call themselves. Nothing vouches for these names. */
  apps?: string[];
}

interface Verified {
  key: TokenKey;
  use: TokenUse;
  /** The time of use that this process last wrote. */
  savedTime?: number;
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

  async issue(
    agent: string,
    scopes: readonly string[],
    ttlMs: number,
    options: TokenOptions = {},
  ): Promise<{ token: string; info: TokenInfo }> {
    const issued = this.now();
    const info = { id: randomUUID(), agent, scopes: [...scopes], issued, expires: issued + ttlMs, ...options };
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
    const known = this.verified.get(token) ?? (await this.firstUse(token));
    const { id, agent, scopes } = known.key;
    if (!this.keys.has(id)) {
      this.verified.delete(token);
      throw unknownToken();
    }
    this.checkExpiry(known.key);
    this.verified.set(token, known);
    known.use.time = this.now();
    if (Math.abs(known.use.time - (known.savedTime ?? -Infinity)) >= LAST_USE_PRECISION_MS) this.saveUse(known);
    return { agent, scopes, id };
  }

  /** Remembers the name that an MCP client gave with a verified token. */
  noteApp(token: string | undefined, name: string | undefined): void {
    const known = this.verified.get(token ?? '');
    const apps = known?.use.apps ?? [];
    if (!known || name === undefined || apps.includes(name) || apps.length >= APPS_KEPT) return;
    known.use.apps = [...apps, name];
    this.saveUse(known);
  }

  /** The first User-Agent stands in for the name of an app that gives none. */
  noteUserAgent(token: string | undefined, userAgent: () => string | undefined): void {
    const known = this.verified.get(token ?? '');
    if (!known || known.use.userAgent !== undefined) return;
    known.use.userAgent = userAgent();
    if (known.use.userAgent !== undefined) this.saveUse(known);
  }

  /** Oldest first, expired ones included. Another process's last use is known to within a minute. */
  list(): TokenInfo[] {
    const uses = new Map([...this.verified.values()].map(({ key, use }) => [key.id, use]));
    const tokens = this.keys.all().map(({ id, agent, scopes, issued, expires, replaces, pairedApp }) => {
      const known = [uses.get(id), this.keys.useOf(id)].filter((use) => use !== undefined);
      const [use] = known.sort((a, b) => b.time - a.time);
      const apps = use?.apps ?? (use?.userAgent === undefined ? undefined : [use.userAgent]);
      return { id, agent, scopes, issued, expires, replaces, pairedApp, lastUsed: use?.time, apps };
    });
    return tokens.sort((a, b) => a.issued - b.issued);
  }

  revoke(id: string): void {
    this.keys.remove(id);
  }

  /** Gives the number of tokens revoked. */
  revokeAgent(agent: string): number {
    return this.revokeWhere((key) => key.agent === agent);
  }

  /** Ends the tokens of every agent but these, so that an id which is used again later inherits none. */
  keepAgents(agents: readonly { id: string }[]): void {
    this.revokeWhere((key) => !agents.some(({ id }) => id === key.agent));
  }

  close(): void {
    for (const known of this.verified.values()) if (known.use.time !== known.savedTime) this.saveUse(known);
    this.verified.clear();
  }

  private revokeWhere(isEnded: (key: TokenKey) => boolean): number {
    const keys = this.keys.all().filter(isEnded);
    for (const { id } of keys) this.keys.remove(id);
    return keys.length;
  }

  /** The first use in this process. The tokens that it replaces are gone before its call is served. */
  private async firstUse(token: string): Promise<Verified> {
    const key = await this.checkSignature(token);
    if (this.keys.has(key.id)) for (const id of key.replaces ?? []) this.keys.remove(id);
    return this.verified.get(token) ?? { key, use: { ...this.keys.useOf(key.id), time: this.now() } };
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

  private checkExpiry({ expires, pairedApp }: TokenKey): void {
    if (this.now() < expires) return;
    const remedy = pairedApp === undefined ? 'Renew it' : 'Sign in again from this app to pair it anew';
    throw unauthorized(`The token expired at ${new Date(expires).toISOString()}. ${remedy}`);
  }

  private saveUse(known: Verified): void {
    known.savedTime = known.use.time;
    this.keys.saveUse(known.key.id, known.use);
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
  return unauthorized(
    'The token was revoked or replaced by its renewal, or was not issued for this vault. Check the URL',
  );
}

function unauthorized(cause: string): GateError {
  const remedy = `ask the vault's owner for a new token, from Vault Gate's settings in Obsidian or "vault-gate token"`;
  return new GateError('unauthorized', `${cause}, or ${remedy}.`);
}
