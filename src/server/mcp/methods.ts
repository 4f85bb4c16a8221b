import { CompleteRequestParamsSchema, type CallToolResult, type Result } from '@modelcontextprotocol/sdk/types.js';
import * as z from 'zod';
import { invalidArgument, toGateError, type ErrorCode, type GateError } from '../../base/errors';
import { scheduler } from '../../base/scheduler';
import type { Caller, Gate } from '../../gate/gate';
import { STDIO_AGENT } from '../../policy/schema';
import { getPrompt, listPrompts } from '../../tools/mcp/prompts';
import { completePath, listResources, pathOfUri, readResource, RESOURCE_TEMPLATE } from '../../tools/mcp/resources';
import { orWithoutScope } from '../without-scope';
import { INTERNAL_ERROR, INVALID_PARAMS, METHOD_NOT_FOUND, REFUSED, RESOURCE_NOT_FOUND } from './json-rpc';

type Method = (gate: Gate, caller: Caller, params: unknown) => Result | Promise<Result>;

export function describeIssue({ issues: [issue] }: z.ZodError): string {
  return `${issue?.path.join('.') || 'message'}: ${issue?.message}`.slice(0, 300).toWellFormed();
}

function method<Params>(
  schema: z.ZodType<Params>,
  run: (gate: Gate, caller: Caller, params: Params) => Result | Promise<Result>,
): Method {
  return (gate, caller, params) => {
    const parsed = schema.safeParse(params);
    if (!parsed.success) throw invalidArgument(describeIssue(parsed.error));
    return run(gate, caller, parsed.data);
  };
}

const paged = z.object({ cursor: z.string().optional() });
const named = z.object({ name: z.string().max(1024), arguments: z.unknown().optional() });

async function callTool(gate: Gate, caller: Caller, params: z.output<typeof named>): Promise<CallToolResult> {
  if (!gate.hasTool(params.name)) {
    throw invalidArgument(`Unknown tool ${JSON.stringify(params.name)}. tools/list names those that you may call.`);
  }
  const { json, text, image, isError } = await gate.call(caller, params.name, params.arguments ?? {});
  const content: CallToolResult['content'] = [{ type: 'text', text: JSON.stringify(json) }];
  if (text !== undefined) content.push({ type: 'text', text });
  if (image) content.push({ type: 'image', ...image });
  return { content, isError };
}

/** It passes no dispatch, and so takes its turn here. */
async function listTools(gate: Gate, caller: Caller): Promise<Result> {
  await scheduler.begin(caller.agent ?? STDIO_AGENT);
  return { tools: gate.tools(caller) };
}

const METHODS = new Map<string, Method>(
  Object.entries({
    'tools/list': listTools,
    'tools/call': method(named, callTool),
    'resources/list': method(paged, (gate, caller, params) =>
      orWithoutScope(gate.dispatch(caller, listResources, params), () => ({ resources: [] })),
    ),
    'resources/templates/list': () => ({ resourceTemplates: [RESOURCE_TEMPLATE] }),
    'resources/read': method(z.object({ uri: z.string() }), async (gate, caller, { uri }) => ({
      contents: [{ uri, ...(await gate.dispatch(caller, readResource, { path: pathOfUri(uri) })) }],
    })),
    'prompts/list': method(paged, (gate, caller, params) =>
      orWithoutScope(gate.dispatch(caller, listPrompts, params), () => ({ prompts: [] })),
    ),
    'prompts/get': method(named, (gate, caller, params) => gate.dispatch(caller, getPrompt, params)),
    'completion/complete': method(CompleteRequestParamsSchema, async (gate, caller, { ref, argument }) => {
      const isPath =
        ref.type === 'ref/resource' && ref.uri === RESOURCE_TEMPLATE.uriTemplate && argument.name === 'path';
      return {
        completion: isPath ? await gate.dispatch(caller, completePath, { typed: argument.value }) : { values: [] },
      };
    }),
  }),
);

const RPC_CODES: Partial<Record<ErrorCode, number>> = {
  not_found: RESOURCE_NOT_FOUND,
  invalid_argument: INVALID_PARAMS,
  invalid_path: INVALID_PARAMS,
  internal: INTERNAL_ERROR,
};

function rpcError(code: number, message: string, data?: GateError): Error {
  return Object.assign(new Error(message), { code, data });
}

/** Every MCP method but `initialize` and `ping`. A refusal carries our own `{code, message}` as its `data`. */
export async function runMethod(gate: Gate, caller: Caller, name: string, params: unknown): Promise<Result> {
  const run = METHODS.get(name);
  if (!run) throw rpcError(METHOD_NOT_FOUND, `Method not found: ${JSON.stringify(name.slice(0, 100))}`);
  try {
    return await run(gate, caller, params);
  } catch (thrown) {
    const error = toGateError(thrown);
    throw rpcError(RPC_CODES[error.code] ?? REFUSED, error.message, error);
  }
}
