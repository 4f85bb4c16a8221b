import * as z from 'zod';
import { defineTool } from './tool';

export const runCommand = defineTool({
  name: 'run_command',
  description: 'Run an Obsidian command that the owner allowed. Without id, list those commands.',
  scopes: ['execute:command'],
  tier: ({ id }) => (id === undefined || id === null ? 'read' : undefined),
  annotations: { destructiveHint: true, openWorldHint: true },
  input: z.object({ id: z.string().optional() }),
  async run(view, { id }) {
    if (id === undefined) return { json: { commands: view.commands() } };
    return { json: { id, ...((await view.perform({ kind: 'command', id })) ?? { ran: true }) } };
  },
});
