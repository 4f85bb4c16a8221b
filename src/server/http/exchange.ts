import type { IncomingMessage, OutgoingHttpHeaders, ServerResponse } from 'node:http';
import { GateError, invalidArgument, toGateError, type ErrorCode } from '../../base/errors';
import { JsonMessage, requestTooLarge } from '../../base/json-message';
import { LIMITS } from '../../base/limits';
import { Pacer } from '../../base/pace';
import type { Caller, Gate } from '../../gate/gate';
import type { Lease } from './connections';

const LONG_BYTES = 65_536;

export interface Exchange {
  request: IncomingMessage;
  response: ServerResponse;
  /** What follows the `?`, still encoded. */
  query: string;
}

/** An exchange whose source and token have been checked. */
export interface AgentExchange extends Exchange {
  gate: Gate;
  caller: Caller;
  token: string | undefined;
  lease: Lease;
}

export const STATUS: Record<ErrorCode, number> = {
  unauthorized: 401,
  forbidden: 403,
  throttled: 429,
  not_found: 404,
  acl_denied: 403,
  invalid_path: 404,
  invalid_argument: 400,
  conflict: 409,
  too_large: 413,
  declined: 403,
  unsupported: 405,
  internal: 500,
};

const leases = new WeakMap<ServerResponse, Lease>();

/** Counts whatever is sent on `response` against `lease`, until the client has taken it. */
export function sendUnder(lease: Lease, response: ServerResponse): void {
  leases.set(response, lease);
  response.on('close', () => lease.release());
}

export function send(
  response: ServerResponse,
  status: number,
  headers: OutgoingHttpHeaders,
  body: string | Buffer = '',
): void {
  const length = Buffer.byteLength(body);
  leases.get(response)?.takeReply(length);
  response.writeHead(status, {
    'Cache-Control': 'no-store',
    'X-Content-Type-Options': 'nosniff',
    'Content-Length': length,
    ...headers,
  });
  // A string would be held twice until it is taken: as it is, and encoded.
  response.end(typeof body === 'string' && length > LONG_BYTES ? Buffer.from(body) : body);
}

export function sendJson(response: ServerResponse, status: number, body: object, headers?: OutgoingHttpHeaders): void {
  send(response, status, { 'Content-Type': 'application/json', ...headers }, JSON.stringify(body));
}

/** An error as AFI spells it, which every HTTP refusal follows. */
export function sendError(response: ServerResponse, thrown: unknown): void {
  if (response.headersSent) return void response.destroy();
  const error = toGateError(thrown);
  const { path, retry_after_seconds: wait } = error.details;
  const body = { ...error.toJSON(), ...(typeof path === 'string' && { path: `/${path}` }) };
  if (error.code !== 'throttled') return sendJson(response, STATUS[error.code], body);
  const seconds = Math.ceil(Number(wait));
  sendJson(
    response,
    STATUS.throttled,
    { ...body, code: 'rate_limited', retry_after: seconds },
    { 'Retry-After': seconds },
  );
}

export function expectMethod({ request, response }: Exchange, method: 'GET' | 'POST'): void {
  if (request.method === method) return;
  response.setHeader('Allow', method);
  throw new GateError('unsupported', `This address takes ${method} only.`);
}

/** Decodes a query string or form, once. */
export function parametersOf(encoded: string): Record<string, string> {
  const parameters = new URLSearchParams(encoded);
  if (new Set(parameters.keys()).size < parameters.size) throw invalidArgument('A parameter is given twice.');
  return Object.fromEntries(parameters);
}

/** Hands the body to `take` piece by piece. After a refusal the rest is discarded, so the sender sees the reply. */
export function readBody(request: IncomingMessage, limit: number, take: (chunk: Buffer) => void): Promise<void> {
  return new Promise((resolve, reject) => {
    if (Number(request.headers['content-length']) > limit) throw requestTooLarge(limit);
    let size = 0;
    const onData = (chunk: Buffer) => {
      try {
        size += chunk.length;
        if (size > limit) throw requestTooLarge(limit);
        take(chunk);
      } catch (error) {
        request.off('data', onData);
        reject(toGateError(error));
      }
    };
    request.on('data', onData).on('end', resolve).on('error', reject);
  });
}

export async function readJson({ request, lease }: AgentExchange, message = new JsonMessage()): Promise<unknown> {
  await readBody(request, LIMITS.requestBytes, (chunk) => {
    lease.take(chunk.length);
    message.push(chunk);
    if (message.fault) throw message.fault;
  });
  // Parsing cannot pause, so two long requests are not parsed in one turn.
  const pacer = new Pacer();
  if (message.size > LONG_BYTES && pacer.due()) await pacer.pause();
  return message.parse();
}
