import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import {
  InitializeRequestSchema,
  JSONRPCNotificationSchema,
  JSONRPCRequestSchema,
  type JSONRPCMessage,
  type JSONRPCRequest,
} from '@modelcontextprotocol/sdk/types.js';
import type * as z from 'zod';
import type { Caller, Gate } from '../../gate/gate';
import { CAPABILITIES, INSTRUCTIONS, SERVER_INFO } from './identity';
import { errorReply, idOf, INVALID_PARAMS, INVALID_REQUEST, memberOf, type Reply, type RequestId } from './json-rpc';
import { describeIssue, runMethod } from './methods';
import { AjvJsonSchemaValidator } from './no-schemas';
import { DISCOVER, discovery, isModern, modernRefusal, modernReply } from './revisions';

interface PendingRequest {
  gate: Gate;
  caller: Caller;
  /** The id as the caller chose it. */
  id: RequestId;
  resolve: (reply: Reply) => void;
}

/**
 * One long-lived SDK server behind a transport that keeps no session. Each request gets an id of our own on its way
 * in, so callers that choose the same id never meet. Notifications and replies stop here: the server asks nothing
 * of clients, and a cancellation passed on could hit another caller's request.
 */
export class McpEndpoint implements Transport {
  onmessage?: Transport['onmessage'];
  private readonly pending = new Map<RequestId | null, PendingRequest>();
  private lastId = 0;

  static async open(): Promise<McpEndpoint> {
    const endpoint = new McpEndpoint();
    const server = new Server(SERVER_INFO, {
      capabilities: CAPABILITIES,
      instructions: INSTRUCTIONS,
      jsonSchemaValidator: new AjvJsonSchemaValidator(),
    });
    server.fallbackRequestHandler = ({ id, method, params }) => {
      const { gate, caller } = endpoint.pending.get(id) as PendingRequest;
      return runMethod(gate, caller, method, params ?? {});
    };
    await server.connect(endpoint);
    return endpoint;
  }

  /** Never rejects. Gives nothing for a notification or a reply. */
  async answer(gate: Gate, caller: Caller, message: unknown): Promise<Reply | undefined> {
    const { data: request, error } = JSONRPCRequestSchema.safeParse(message);
    if (!request) return refusalOf(message, error);
    const { id, method } = request;
    if (!isModern(request)) {
      const fault = method === 'initialize' && InitializeRequestSchema.safeParse(request).error;
      return fault ? errorReply(id, INVALID_PARAMS, describeIssue(fault)) : this.pass(gate, caller, request);
    }
    const refusal = modernRefusal(request);
    if (refusal) return refusal;
    if (method === DISCOVER) return modernReply(request, { jsonrpc: '2.0', id, result: discovery(CAPABILITIES) });
    return modernReply(request, await this.pass(gate, caller, request));
  }

  send(message: JSONRPCMessage): Promise<void> {
    const request = this.pending.get(idOf(message));
    this.pending.delete(idOf(message));
    request?.resolve({ ...message, id: request.id });
    return Promise.resolve();
  }

  async start(): Promise<void> {}

  async close(): Promise<void> {}

  private pass(gate: Gate, caller: Caller, request: JSONRPCRequest): Promise<Reply> {
    return new Promise((resolve) => {
      this.pending.set(++this.lastId, { gate, caller, id: request.id, resolve });
      this.onmessage?.({ ...request, id: this.lastId });
    });
  }
}

function refusalOf(message: unknown, fault: z.ZodError): Reply | undefined {
  if (Array.isArray(message)) {
    return errorReply(null, INVALID_REQUEST, 'JSON-RPC batches are not served. Send each message by itself.');
  }
  const isReply =
    memberOf(message, 'method') === undefined && (memberOf(message, 'result') ?? memberOf(message, 'error'));
  if (isReply || JSONRPCNotificationSchema.safeParse(message).success) return undefined;
  return errorReply(idOf(message), INVALID_REQUEST, `This is not a JSON-RPC 2.0 request. ${describeIssue(fault)}`);
}
