import { createHash, randomBytes, randomInt } from 'node:crypto';
import { clearTimeout, setTimeout } from 'node:timers';
import { OAuthError, type Client } from './clients';
import { Quota } from './quota';

const PROMPT_MS = 10 * 60_000;
const CODE_MS = 60_000;
/** A page that is open asks again within a second. These are the waits after it hung up, and after the owner's answer. */
export const BROWSER_MS = { reload: 1500, collect: 8000 };
const OPEN_PROMPTS = 3;
const PROMPTS_PER_PERIOD = 10;

export interface PairingRequest {
  /** As the client calls itself. Nothing vouches for it. */
  clientName: string;
  /** The short code that the browser shows too. */
  code: string;
  redirectHost: string;
  /** Aborts when the request expires, the browser page is closed, the client starts over or the server stops. */
  signal: AbortSignal;
}

export interface Grant {
  token: string;
  /** Milliseconds since the epoch. */
  expires: number;
  /** Called if the client never collects the token. */
  onLapse?(): void;
}

/** Asks the owner. Gives nothing when the owner declines. */
export type AskOwner = (request: PairingRequest) => Promise<Grant | undefined>;

export interface Authorization {
  client: Client;
  redirectUri: string;
  challenge: string;
  state?: string;
}

/** One question to the owner. Only the browser that asked it knows `id`. */
export interface Attempt extends Authorization {
  id: string;
  matchCode: string;
  expires: number;
  /** Absent while the owner has not answered. */
  answer?: { grant?: Grant };
  answered: Promise<void>;
  /** The browser's requests that wait for the answer just now. */
  holds: number;
  /** Abandons the attempt after this long, in place of any earlier deadline. */
  abandonIn(ms: number): void;
  abandon(): void;
}

type Code = Authorization & { grant: Grant; expires: number; timer: NodeJS.Timeout };

const secret = () => randomBytes(32).toString('base64url');

/** Asks the owner, gives the browser a code if they consent, and trades that code for the token once, before it expires. */
export class PairingFlow {
  private readonly attempts = new Map<string, Attempt>();
  private readonly codes = new Map<string, Code>();
  private readonly prompts = new Quota(PROMPTS_PER_PERIOD, PROMPT_MS);

  constructor(
    private readonly pairing: AskOwner,
    private readonly now: () => number,
  ) {}

  /** A client that starts over replaces its earlier question. */
  begin(authorization: Authorization): Attempt {
    this.expire();
    for (const earlier of this.attempts.values()) {
      if (earlier.client.client_id === authorization.client.client_id) earlier.abandon();
    }
    const open = [...this.attempts.values()].filter(({ answer }) => !answer);
    if (open.length >= OPEN_PROMPTS || !this.prompts.take(this.now())) {
      const message = 'Too many pairing requests. Answer those that are open in Obsidian, or try again in ten minutes.';
      throw new OAuthError('temporarily_unavailable', message, 429);
    }
    return this.ask(authorization);
  }

  find(id: string): Attempt {
    this.expire();
    const attempt = this.attempts.get(id);
    if (!attempt)
      throw new OAuthError('invalid_request', 'This pairing request is over. Start again from your client.');
    return attempt;
  }

  /** Notes that the browser waits for the answer, until the result is called. If it hung up, it must be back soon. */
  hold(attempt: Attempt): (end: { dropped: boolean }) => void {
    attempt.holds++;
    if (!attempt.answer) attempt.abandonIn(attempt.expires - this.now());
    return ({ dropped }) => {
      if (--attempt.holds === 0 && dropped) attempt.abandonIn(BROWSER_MS.reload);
    };
  }

  /** Ends an answered attempt. Gives the authorization code if the owner consented. */
  conclude({ id, answer, client, redirectUri, challenge }: Attempt): string | undefined {
    if (!this.attempts.delete(id) || !answer?.grant) return undefined;
    const code = secret();
    const timer = setTimeout(() => this.takeCode(code)?.grant.onLapse?.(), CODE_MS);
    this.codes.set(code, { client, redirectUri, challenge, grant: answer.grant, expires: this.now() + CODE_MS, timer });
    return code;
  }

  /** A wrong try uses the code up too. */
  redeem(form: Record<string, string>): Grant {
    this.expire();
    const issued = this.takeCode(form.code ?? '');
    if (!issued) throw new OAuthError('invalid_grant', 'The code is unknown, used or expired. Pair again.');
    const fault = redemptionFault(issued, form);
    if (fault === undefined) return issued.grant;
    issued.grant.onLapse?.();
    throw new OAuthError('invalid_grant', fault);
  }

  close(): void {
    this.expire(Infinity);
  }

  private takeCode(code: string): Code | undefined {
    const issued = this.codes.get(code);
    this.codes.delete(code);
    clearTimeout(issued?.timer);
    return issued;
  }

  private ask(authorization: Authorization): Attempt {
    const id = secret();
    const matchCode = String(randomInt(1_000_000)).padStart(6, '0').replace(/^.../, '$& ');
    const prompt = new AbortController();
    let wake = () => {};
    const answered = new Promise<void>((resolve) => (wake = resolve));
    let timer: NodeJS.Timeout | undefined;
    const abandon = () => {
      clearTimeout(timer);
      if (!this.attempts.delete(id)) return;
      if (attempt.answer) attempt.answer.grant?.onLapse?.();
      else prompt.abort();
      wake();
    };
    const abandonIn = (ms: number) => {
      clearTimeout(timer);
      timer = setTimeout(abandon, ms).unref();
    };
    const expires = this.now() + PROMPT_MS;
    const attempt: Attempt = { ...authorization, id, matchCode, expires, answered, holds: 0, abandonIn, abandon };
    this.attempts.set(id, attempt);
    abandonIn(PROMPT_MS);

    const recordAnswer = (grant?: Grant) => {
      if (!this.attempts.has(id)) return grant?.onLapse?.();
      attempt.answer = { grant };
      if (grant) abandonIn(BROWSER_MS.collect);
      wake();
    };
    const clientName = authorization.client.client_name;
    const request = {
      clientName,
      code: matchCode,
      redirectHost: new URL(attempt.redirectUri).host,
      signal: prompt.signal,
    };
    Promise.resolve(request)
      .then(this.pairing)
      .then(recordAnswer, () => recordAnswer());
    return attempt;
  }

  /** Timers stand still while a computer sleeps, so the clock decides. */
  private expire(now = this.now()): void {
    for (const attempt of this.attempts.values()) if (attempt.expires <= now) attempt.abandon();
    for (const [code, { expires }] of this.codes) if (expires <= now) this.takeCode(code)?.grant.onLapse?.();
  }
}

function redemptionFault(issued: Authorization, form: Record<string, string>): string | undefined {
  const { client_id, redirect_uri, code_verifier = '' } = form;
  // OAuth 2.1 clients leave the redirect out here, as PKCE already binds the code.
  if (client_id !== issued.client.client_id || (redirect_uri ?? issued.redirectUri) !== issued.redirectUri) {
    return 'The code was issued to another client_id or redirect_uri.';
  }
  const matches = createHash('sha256').update(code_verifier).digest('base64url') === issued.challenge;
  return matches ? undefined : 'code_verifier does not match the challenge.';
}
