import { GateError } from '../../base/errors';

const PARSE_ERROR = -32700;
export const INVALID_REQUEST = -32600;
export const METHOD_NOT_FOUND = -32601;
export const INVALID_PARAMS = -32602;
export const INTERNAL_ERROR = -32603;
export const REFUSED = -32000;
export const RESOURCE_NOT_FOUND = -32002;
export const HEADER_MISMATCH = -32020;
export const UNSUPPORTED_REVISION = -32022;

export type RequestId = string | number;

export interface Reply {
  jsonrpc: '2.0';
  id: RequestId | null;
  result?: object;
  error?: { code: number; message: string; data?: unknown };
}

/** A member of a message that nothing has validated yet. */
export function memberOf(message: unknown, name: string): unknown {
  return (message as Record<string, unknown> | null | undefined)?.[name];
}

export function paramOf(message: unknown, name: string): unknown {
  return memberOf(memberOf(message, 'params'), name);
}

export function idOf(message: unknown): RequestId | null {
  const id = memberOf(message, 'id');
  return typeof id === 'string' || typeof id === 'number' ? id : null;
}

export function errorReply(id: RequestId | null, code: number, message: string, data?: unknown): Reply {
  return { jsonrpc: '2.0', id, error: { code, message, data } };
}

/** The reply to a message that was too large or not JSON. */
export function unreadableReply(id: RequestId | null, error: unknown): Reply {
  if (!(error instanceof GateError)) throw error;
  return errorReply(id, error.code === 'invalid_argument' ? PARSE_ERROR : INVALID_REQUEST, error.message, error);
}
