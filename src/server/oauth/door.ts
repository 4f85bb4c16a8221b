import type { GateError } from '../../base/errors';
import { within } from '../../base/retry';
import { expectMethod, parametersOf, readBody, send, sendJson, type Exchange } from '../http/exchange';
import { isFromContainer } from '../http/loopback';
import { SERVER_INFO } from '../mcp/identity';
import { findClient, isRegisteredRedirect, OAuthError, registerClient } from './clients';
import { sendErrorPage, sendWaitingPage } from './page';
import { PairingFlow, type AskOwner } from './pairings';
import { Quota } from './quota';

const RESOURCE_METADATA = '/.well-known/oauth-protected-resource';
const BODY_BYTES = 16 * 1024;
const REGISTRATIONS_PER_MINUTE = 60;
const HOLD_MS = 20_000;

const HOW_TO_GET_A_TOKEN =
  'There is no pairing through OAuth at this address. Get a token with `vault-gate token --config FILE --agent ID`, or in ' +
  'Vault Gate\'s settings in Obsidian, and send it as the header "Authorization: Bearer TOKEN".';

export function isOAuthPath(path: string): boolean {
  return /^\/(?:\.well-known\/|(?:register|authorize|authorize\/wait|token)$)/.test(path);
}

/** Built from the Host header, which is already checked: clients refuse an address spelled otherwise than theirs. */
const originOf = ({ request }: Exchange) => `http://${request.headers.host}`;

async function bodyOf(exchange: Exchange): Promise<Buffer> {
  expectMethod(exchange, 'POST');
  const chunks: Buffer[] = [];
  await readBody(exchange.request, BODY_BYTES, (chunk) => chunks.push(chunk));
  return Buffer.concat(chunks);
}

/** The authorization code flow with PKCE, for clients on this computer. */
export class OAuthDoor {
  private readonly pairings?: PairingFlow;
  private readonly registrations = new Quota(REGISTRATIONS_PER_MINUTE, 60_000);

  constructor(
    pairing: AskOwner | undefined,
    private readonly now: () => number,
  ) {
    this.pairings = pairing && new PairingFlow(pairing, now);
  }

  /** The 401. `resource` is the MCP path of a vault that can be paired with. Clients print `error_description`. */
  challenge(exchange: Exchange, error: GateError, resource: string | undefined): void {
    const parts = [`realm="${SERVER_INFO.name}"`];
    if (exchange.request.headers.authorization !== undefined) parts.push('error="invalid_token"');
    if (this.pairings && resource && !isFromContainer(exchange.request))
      parts.push(`resource_metadata="${originOf(exchange)}${RESOURCE_METADATA}${resource}"`);
    const body = { ...error.toJSON(), error: 'invalid_token', error_description: error.message };
    sendJson(exchange.response, 401, body, { 'WWW-Authenticate': `Bearer ${parts.join(', ')}` });
  }

  async serve(path: string, exchange: Exchange): Promise<void> {
    try {
      if (!this.pairings || isFromContainer(exchange.request))
        throw new OAuthError('invalid_request', HOW_TO_GET_A_TOKEN, 404);
      if (path === '/register') await this.register(exchange);
      else if (path === '/authorize') authorize(this.pairings, exchange);
      else if (path === '/authorize/wait') await awaitAnswer(this.pairings, exchange);
      else if (path === '/token') await this.issueToken(this.pairings, exchange);
      else sendJson(exchange.response, 200, metadataAt(path, exchange));
    } catch (error) {
      if (!(error instanceof OAuthError)) throw error;
      // A faulty request is never redirected: only the owner's answer sends the browser on.
      if (path.startsWith('/authorize')) sendErrorPage(exchange.response, error.status, error.message);
      else sendJson(exchange.response, error.status, { error: error.code, error_description: error.message });
    }
  }

  close(): void {
    this.pairings?.close();
  }

  private async register(exchange: Exchange): Promise<void> {
    const client = registerClient(await bodyOf(exchange));
    if (!this.registrations.take(this.now())) {
      throw new OAuthError('temporarily_unavailable', 'Too many registrations. Try again in a minute.', 429);
    }
    const flow = { grant_types: ['authorization_code'], response_types: ['code'], token_endpoint_auth_method: 'none' };
    sendJson(exchange.response, 201, { ...client, ...flow });
  }

  private async issueToken(pairings: PairingFlow, exchange: Exchange): Promise<void> {
    const form = parametersOf((await bodyOf(exchange)).toString());
    if (form.grant_type !== 'authorization_code') {
      throw new OAuthError('unsupported_grant_type', 'Send a form with grant_type=authorization_code.');
    }
    const { token, expires } = pairings.redeem(form);
    const seconds = Math.floor((expires - this.now()) / 1000);
    sendJson(exchange.response, 200, { access_token: token, token_type: 'Bearer', expires_in: seconds });
  }
}

function metadataAt(path: string, exchange: Exchange): object {
  expectMethod(exchange, 'GET');
  const origin = originOf(exchange);
  if (path === RESOURCE_METADATA || path.startsWith(`${RESOURCE_METADATA}/`)) {
    const resource = origin + path.slice(RESOURCE_METADATA.length);
    return { resource, resource_name: SERVER_INFO.title, authorization_servers: [origin] };
  }
  if (path !== '/.well-known/oauth-authorization-server') {
    throw new OAuthError('invalid_request', 'See /.well-known/oauth-authorization-server.', 404);
  }
  return {
    issuer: origin,
    authorization_endpoint: `${origin}/authorize`,
    token_endpoint: `${origin}/token`,
    registration_endpoint: `${origin}/register`,
    response_types_supported: ['code'],
    grant_types_supported: ['authorization_code'],
    code_challenge_methods_supported: ['S256'],
    token_endpoint_auth_methods_supported: ['none'],
    authorization_response_iss_parameter_supported: true,
  };
}

function authorize(pairings: PairingFlow, exchange: Exchange): void {
  expectMethod(exchange, 'GET');
  const query = parametersOf(exchange.query);
  const { client_id = '', redirect_uri: redirectUri = '', code_challenge: challenge = '', state } = query;
  const client = findClient(client_id);
  if (!isRegisteredRedirect(client, redirectUri)) {
    throw new OAuthError(
      'invalid_request',
      'redirect_uri is not one of the loopback addresses that the client registered.',
    );
  }
  if (query.response_type !== 'code' || query.code_challenge_method !== 'S256' || !/^[\w-]{43}$/.test(challenge)) {
    throw new OAuthError('invalid_request', 'Pairing needs response_type=code and a code_challenge made with S256.');
  }
  sendWaitingPage(exchange.response, pairings.begin({ client, redirectUri, challenge, state }));
}

/** The browser keeps showing the code while this request is held. */
async function awaitAnswer(pairings: PairingFlow, exchange: Exchange): Promise<void> {
  expectMethod(exchange, 'GET');
  const { attempt: id = '' } = parametersOf(exchange.query);
  const held = pairings.find(id);
  const { socket } = exchange.request;
  const leave = pairings.hold(held);
  exchange.response.once('close', () => leave({ dropped: !exchange.response.writableEnded }));
  await within(HOLD_MS, held.answered);
  // A browser that reloaded meanwhile collects the answer with its new request.
  if (socket.destroyed) return;
  const attempt = pairings.find(id);
  if (!attempt.answer) return sendWaitingPage(exchange.response, attempt);

  const code = pairings.conclude(attempt);
  const outcome = code ? { code } : { error: 'access_denied', error_description: "The vault's owner declined." };
  const target = new URL(attempt.redirectUri);
  for (const [name, value] of Object.entries({ ...outcome, state: attempt.state, iss: originOf(exchange) })) {
    if (value !== undefined) target.searchParams.set(name, value);
  }
  send(exchange.response, 302, { Location: target.href, 'Referrer-Policy': 'no-referrer' });
}
