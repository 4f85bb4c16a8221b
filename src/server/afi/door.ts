import { isUtf8 } from 'node:buffer';
import parseRange from 'range-parser';
import * as z from 'zod';
import { invalidArgument, notFound } from '../../base/errors';
import { LIMITS } from '../../base/limits';
import { normalizePath } from '../../base/paths';
import type { Gate } from '../../gate/gate';
import { afiList, afiRead, afiStat, folderEntry } from '../../tools/afi/files';
import { afiSearch } from '../../tools/afi/search';
import type { Operation } from '../../tools/tool';
import { parametersOf, readJson, send, sendJson, type AgentExchange } from '../http/exchange';
import { SERVER_INFO } from '../mcp/identity';
import { orWithoutScope } from '../without-scope';

/** Vault bytes are users' content: no browser may run or embed them. */
const INERT = {
  'Content-Security-Policy': "sandbox; default-src 'none'",
  'Cross-Origin-Resource-Policy': 'same-origin',
};

const searchBody = z.looseObject({
  query: z.union([z.string(), z.strictObject({ regex: z.string(), flags: z.string().optional() })]),
  // Beside a string, this would silently turn it into a regex.
  flags: z.never().optional(),
});

export function afiManifest(gate: Gate): object {
  return {
    afi_version: '0.1',
    provider: SERVER_INFO.name,
    provider_version: SERVER_INFO.version,
    profile: 2,
    capabilities: ['stat', 'list', 'read', 'search'],
    search: { modes: ['substring', 'regex'], max_results: LIMITS.pageEntries },
    path: { case_sensitive: true, max_length: LIMITS.pathLength },
    auth: { required: gate.policy.reload().settings.auth.required, methods: ['bearer'] },
  };
}

/** AFI has no `forbidden`: without the read scope, the root gives `atEmptyRoot` and nothing else exists. */
function run<Input extends z.ZodObject, Result>(
  { gate, caller }: AgentExchange,
  operation: Operation<Input, Result>,
  args: Record<string, unknown>,
  atEmptyRoot?: NoInfer<Result>,
): Promise<Result> {
  return orWithoutScope(gate.dispatch(caller, operation, args), () => {
    const path = normalizePath(typeof args.path === 'string' ? args.path : '');
    if (path || !atEmptyRoot) throw notFound(path);
    return atEmptyRoot;
  });
}

export async function serveStat(exchange: AgentExchange): Promise<void> {
  sendJson(exchange.response, 200, await run(exchange, afiStat, parametersOf(exchange.query), folderEntry('')));
}

export async function serveList(exchange: AgentExchange): Promise<void> {
  sendJson(exchange.response, 200, await run(exchange, afiList, parametersOf(exchange.query), { entries: [] }));
}

export async function serveSearch(exchange: AgentExchange): Promise<void> {
  const body = searchBody.safeParse(await readJson(exchange));
  if (!body.success) throw invalidArgument('The body must be an object whose query is a string or {regex, flags}.');
  const { query, ...rest } = body.data;
  const args =
    typeof query === 'string' ? { ...rest, query } : { ...rest, query: query.regex, flags: query.flags ?? '' };
  sendJson(exchange.response, 200, await run(exchange, afiSearch, args, { matches: [] }));
}

export async function serveRead(exchange: AgentExchange): Promise<void> {
  const { request, response } = exchange;
  const { bytes, contentType, revision, ...rest } = await run(exchange, afiRead, parametersOf(exchange.query));
  // A file's bytes have no room for what other replies say of the caller's draft.
  if ('draft' in rest) response.setHeader('Vault-Gate-Draft', String(rest.draft));
  const etag = `"${revision}"`;
  const type = contentType.startsWith('text/') && isUtf8(bytes) ? `${contentType}; charset=utf-8` : contentType;
  const headers = { ...INERT, 'Content-Type': type, 'Accept-Ranges': 'bytes', ETag: etag };

  const { range, 'if-range': condition = etag } = request.headers;
  const ranges =
    range?.startsWith('bytes=') && condition === etag ? parseRange(bytes.length, range, { combine: true }) : [];
  if (ranges === -1) {
    const error = invalidArgument(`The range lies outside the file's ${bytes.length} bytes.`);
    return sendJson(response, 416, error, { 'Content-Range': `bytes */${bytes.length}` });
  }
  // HTTP lets a server answer a malformed or multiple range with the whole file.
  const part = ranges !== -2 && ranges.length === 1 ? ranges[0] : undefined;
  if (!part) return send(response, 200, headers, bytes);
  const contentRange = `bytes ${part.start}-${part.end}/${bytes.length}`;
  // A copy, as a view would keep the whole file in memory until the client has taken the part.
  send(
    response,
    206,
    { ...headers, 'Content-Range': contentRange },
    Buffer.from(bytes.subarray(part.start, part.end + 1)),
  );
}
