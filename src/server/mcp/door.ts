import { SUPPORTED_PROTOCOL_VERSIONS } from '@modelcontextprotocol/sdk/types.js';
import { GateError } from '../../base/errors';
import { JsonMessage } from '../../base/json-message';
import { readJson, send, sendJson, STATUS, type AgentExchange } from '../http/exchange';
import type { McpEndpoint } from './endpoint';
import { errorReply, idOf, INVALID_REQUEST, memberOf, REFUSED, unreadableReply } from './json-rpc';

/** Streamable HTTP with no session and no stream: one message in, at most one JSON reply out. */
export async function serveMcp(endpoint: McpEndpoint, exchange: AgentExchange): Promise<void> {
  const { request, response, gate, caller } = exchange;
  const body = new JsonMessage();
  let message: unknown;
  try {
    message = await readJson(exchange, body);
  } catch (error) {
    if (!(error instanceof GateError) || error.code === 'throttled') throw error;
    return sendJson(response, STATUS[error.code], unreadableReply(idOf(body.envelope()), error));
  }

  // Some clients never send this header. Those of a later revision fall back to `initialize` on the refusal.
  const version = request.headers['mcp-protocol-version'];
  if (
    version &&
    !SUPPORTED_PROTOCOL_VERSIONS.includes(String(version)) &&
    memberOf(message, 'method') !== 'initialize'
  ) {
    const text = `Unsupported protocol version. Supported versions: ${SUPPORTED_PROTOCOL_VERSIONS.join(', ')}.`;
    return sendJson(response, 400, errorReply(idOf(message), REFUSED, text));
  }

  const reply = await endpoint.answer(gate, caller, message);
  if (reply) sendJson(response, reply.error?.code === INVALID_REQUEST ? 400 : 200, reply);
  else send(response, 202, {});
}
