import type { IncomingHttpHeaders } from 'node:http';
import { GateError } from '../../base/errors';
import { JsonMessage } from '../../base/json-message';
import { appName } from '../app-name';
import { readJson, send, sendJson, STATUS, type AgentExchange } from '../http/exchange';
import type { McpEndpoint } from './endpoint';
import {
  errorReply,
  HEADER_MISMATCH,
  idOf,
  INVALID_REQUEST,
  memberOf,
  METHOD_NOT_FOUND,
  paramOf,
  unreadableReply,
  UNSUPPORTED_REVISION,
  type Reply,
} from './json-rpc';
import {
  decodeHeader,
  isLegacyRevision,
  isModern,
  metaOf,
  metaRefusal,
  mirroredHeaders,
  MODERN_REVISION,
  unsupportedRevision,
} from './revisions';

/** Streamable HTTP with no session and no stream: one message in, at most one JSON reply out. */
export async function serveMcp(endpoint: McpEndpoint, exchange: AgentExchange): Promise<void> {
  const { request, response, gate, caller, token } = exchange;
  const body = new JsonMessage();
  let message: unknown;
  try {
    message = await readJson(exchange, body);
  } catch (error) {
    if (!(error instanceof GateError) || error.code === 'throttled') throw error;
    return sendJson(response, STATUS[error.code], unreadableReply(idOf(body.envelope()), error));
  }
  const refusal = headerRefusal(request.headers, message);
  if (refusal) return sendJson(response, 400, refusal);

  const client = metaOf(message, 'clientInfo') ?? paramOf(message, 'clientInfo');
  gate.tokens.noteApp(token, appName(memberOf(client, 'title')) ?? appName(memberOf(client, 'name')));
  const reply = await endpoint.answer(gate, caller, message);
  if (reply) sendJson(response, statusOf(reply, message), reply);
  else send(response, 202, {});
}

/** A modern request must repeat its revision, method and name in headers. Some legacy clients send no header at all. */
function headerRefusal(headers: IncomingHttpHeaders, message: unknown): Reply | undefined {
  const method = memberOf(message, 'method');
  if (idOf(message) === null || typeof method !== 'string') return undefined;
  const revision = headers['mcp-protocol-version']?.toString();
  if (!isModern(message)) {
    if (!revision || isLegacyRevision(revision) || method === 'initialize') return undefined;
    if (revision !== MODERN_REVISION) return unsupportedRevision(message, revision);
  }
  const incomplete = metaRefusal(message);
  if (incomplete) return incomplete;
  const [wrong] =
    mirroredHeaders(message).find(([name, value]) => decodeHeader(headers[name]?.toString() ?? '') !== value) ?? [];
  const text = `The ${wrong} header is missing, or differs from the request's body.`;
  return wrong === undefined ? undefined : errorReply(idOf(message), HEADER_MISMATCH, text);
}

function statusOf({ error }: Reply, request: unknown): number {
  if (error?.code === INVALID_REQUEST || error?.code === UNSUPPORTED_REVISION) return 400;
  return error?.code === METHOD_NOT_FOUND && isModern(request) ? 404 : 200;
}
