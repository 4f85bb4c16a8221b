import type { Readable, Writable } from 'node:stream';
import type { Caller, Gate } from '../../gate/gate';
import { McpEndpoint } from './endpoint';
import { serveLines } from './lines';

/** Serves MCP to one trusted caller until the input ends. */
export async function serveStdio(
  gate: Gate,
  caller: Caller,
  input: Readable = process.stdin,
  output: Writable = process.stdout,
): Promise<void> {
  const endpoint = await McpEndpoint.open();
  await serveLines(input, output, (message) => endpoint.answer(gate, caller, message));
}
