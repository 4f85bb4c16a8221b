// MCP has two eras. Up to 2025-11-25 a client opens with `initialize`. From 2026-07-28, the modern era, each request
// names its revision in `_meta`. Nothing here uses the SDK, so the bridge stays small.
import type { GateError } from '../../base/errors';
import { INSTRUCTIONS, SERVER_INFO } from './identity';
import {
  errorReply,
  idOf,
  INVALID_PARAMS,
  memberOf,
  METHOD_NOT_FOUND,
  paramOf,
  RESOURCE_NOT_FOUND,
  UNSUPPORTED_REVISION,
  type Reply,
} from './json-rpc';

export const MODERN_REVISION = '2026-07-28';
/** Newest first. */
export const LEGACY_REVISIONS = ['2025-11-25', '2025-06-18', '2025-03-26', '2024-11-05', '2024-10-07'];
const REVISIONS = [MODERN_REVISION, ...LEGACY_REVISIONS];

export const META = 'io.modelcontextprotocol/';
export const DISCOVER = 'server/discover';
const LEGACY_METHODS = ['initialize', 'ping'];
const CACHEABLE = /^server\/discover$|\/list$|^resources\/read$/;
/** The parameter that the `Mcp-Name` header repeats. */
const NAMED_BY = new Map<unknown, string>([
  ['tools/call', 'name'],
  ['prompts/get', 'name'],
  ['resources/read', 'uri'],
]);

export function metaOf(message: unknown, name: string): unknown {
  return memberOf(paramOf(message, '_meta'), META + name);
}

export function isLegacyRevision(revision: unknown): boolean {
  return LEGACY_REVISIONS.includes(revision as string);
}

export function isModern(message: unknown): boolean {
  const revision = metaOf(message, 'protocolVersion');
  return revision === undefined ? memberOf(message, 'method') === DISCOVER : !isLegacyRevision(revision);
}

export function unsupportedRevision(message: unknown, requested: string): Reply {
  const text = `Unsupported protocol version. Supported versions: ${REVISIONS.join(', ')}.`;
  return errorReply(idOf(message), UNSUPPORTED_REVISION, text, { supported: REVISIONS, requested });
}

/** The refusal of a modern request whose `_meta` is incomplete. */
export function metaRefusal(message: unknown): Reply | undefined {
  const capabilities = metaOf(message, 'clientCapabilities');
  const isObject = typeof capabilities === 'object' && capabilities !== null && !Array.isArray(capabilities);
  if (typeof metaOf(message, 'protocolVersion') === 'string' && isObject) return undefined;
  const text = `params._meta needs the text "${META}protocolVersion" and the object "${META}clientCapabilities".`;
  return errorReply(idOf(message), INVALID_PARAMS, text);
}

/** Why a modern request is not served, on any transport. */
export function modernRefusal(message: unknown): Reply | undefined {
  const incomplete = metaRefusal(message);
  if (incomplete) return incomplete;
  const revision = metaOf(message, 'protocolVersion') as string;
  if (revision !== MODERN_REVISION) return unsupportedRevision(message, revision);
  const method = memberOf(message, 'method') as string;
  if (!LEGACY_METHODS.includes(method)) return undefined;
  return errorReply(idOf(message), METHOD_NOT_FOUND, `MCP ${MODERN_REVISION} has no method "${method}".`);
}

export function discovery(capabilities: object): object {
  return { supportedVersions: REVISIONS, capabilities, instructions: INSTRUCTIONS };
}

/** A reply as the modern era spells it. Nothing may be cached: rights and notes can change before the next request. */
export function modernReply(request: unknown, reply: Reply): Reply {
  const { result, error } = reply;
  if (error?.code === RESOURCE_NOT_FOUND) {
    const data = { ...(error.data as GateError).toJSON(), uri: paramOf(request, 'uri') };
    return errorReply(reply.id, INVALID_PARAMS, error.message, data);
  }
  if (!result) return reply;
  const caching = CACHEABLE.test(memberOf(request, 'method') as string) && { ttlMs: 0, cacheScope: 'private' };
  const _meta = { [`${META}serverInfo`]: SERVER_INFO };
  return { ...reply, result: { ...result, resultType: 'complete', ...caching, _meta } };
}

/** The HTTP headers that repeat parts of a modern request, with their values not yet encoded. */
export function mirroredHeaders(message: unknown): [name: string, value: string][] {
  const method = memberOf(message, 'method');
  const nameKey = NAMED_BY.get(method);
  const values = {
    'mcp-protocol-version': metaOf(message, 'protocolVersion'),
    'mcp-method': method,
    'mcp-name': nameKey && paramOf(message, nameKey),
  };
  return Object.entries(values).filter((header): header is [string, string] => typeof header[1] === 'string');
}

const ENCODED = /^=\?base64\?((?:[A-Za-z\d+/]{4})*(?:[A-Za-z\d+/]{2}==|[A-Za-z\d+/]{3}=)?)\?=$/;

export function encodeHeader(value: string): string {
  const isPlain = /^[!-~]+$/.test(value) && !value.startsWith('=?');
  return isPlain ? value : `=?base64?${Buffer.from(value).toString('base64')}?=`;
}

export function decodeHeader(value: string): string {
  const base64 = ENCODED.exec(value)?.[1];
  return base64 === undefined ? value : Buffer.from(base64, 'base64').toString();
}
