import { createHash, randomBytes, randomInt } from 'node:crypto';
import { clearTimeout, setTimeout } from 'node:timers';
import { OAuthError, type Client } from './clients';
import { Quota } from './quota';

const PROMPT_MS = 10 * 60_000;
const CODE_MS = 60_000;
const OPEN_PROMPTS = 3;
const PROMPTS_PER_PERIOD = 10;

export interface PairingRequest {
  /** As the client calls itself. Nothing vouches for it. */
  clientName: string;
  /** The short code that the browser shows too. */
  code: string;
  redirectHost: string;
  /** Aborts when the request expires, the client starts over or the server stops. */
  signal: AbortSignal;
}

export interface Grant {
  token: string;
  /** Milliseconds since the epoch. */
  expires: number;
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
  abandon(): void;
}

const secret = () => randomBytes(32).toString('base64url');

/** Asks the owner, gives the browser a code if they consent, and trades that code for the token once, before it expires. */
export class PairingFlow {
  private readonly attempts = new Map<string, Attempt>();
  private readonly codes = new Map<string, Authorization & { grant: Grant; expires: number }>();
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

  /** Ends an answered attempt. Gives the authorization code if the owner consented. */
  conclude({ id, answer, client, redirectUri, challenge }: Attempt): string | undefined {
    if (!this.attempts.delete(id) || !answer?.grant) return undefined;
    const code = secret();
    this.codes.set(code, { client, redirectUri, challenge, grant: answer.grant, expires: this.now() + CODE_MS });
    return code;
  }

  /** A wrong try uses the code up too. */
  redeem({ code = '', client_id, redirect_uri, code_verifier = '' }: Record<string, string>): Grant {
    this.expire();
    const issued = this.codes.get(code);
    this.codes.delete(code);
    if (!issued) throw new OAuthError('invalid_grant', 'The code is unknown, used or expired. Pair again.');
    // OAuth 2.1 clients leave the redirect out here, as PKCE already binds the code.
    if (client_id !== issued.client.client_id || (redirect_uri ?? issued.redirectUri) !== issued.redirectUri) {
      throw new OAuthError('invalid_grant', 'The code was issued to another client_id or redirect_uri.');
    }
    if (createHash('sha256').update(code_verifier).digest('base64url') !== issued.challenge) {
      throw new OAuthError('invalid_grant', 'code_verifier does not match the challenge.');
    }
    return issued.grant;
  }

  close(): void {
    for (const attempt of this.attempts.values()) attempt.abandon();
    this.codes.clear();
  }

  private ask(authorization: Authorization): Attempt {
    const id = secret();
    const matchCode = String(randomInt(1_000_000)).padStart(6, '0').replace(/^.../, '$& ');
    const prompt = new AbortController();
    let wake = () => {};
    const answered = new Promise<void>((resolve) => (wake = resolve));
    const abandon = () => {
      this.attempts.delete(id);
      clearTimeout(timer);
      if (!attempt.answer) prompt.abort();
      wake();
    };
    const timer = setTimeout(abandon, PROMPT_MS);
    const attempt: Attempt = { ...authorization, id, matchCode, expires: this.now() + PROMPT_MS, answered, abandon };
    this.attempts.set(id, attempt);

    const recordAnswer = (grant?: Grant) => {
      attempt.answer = { grant };
      clearTimeout(timer);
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
  private expire(): void {
    const now = this.now();
    for (const attempt of this.attempts.values()) if (attempt.expires <= now) attempt.abandon();
    for (const [code, { expires }] of this.codes) if (expires <= now) this.codes.delete(code);
  }
}
