import * as z from 'zod';
import { pathArgument } from './arguments';
import { defineTool } from './tool';

export const open = defineTool({
  name: 'open',
  description: 'Show a file to the owner in Obsidian.',
  scopes: ['execute:open'],
  annotations: { destructiveHint: false, openWorldHint: false },
  input: z.object({ path: pathArgument }),
  async run(view, args) {
    const path = view.path(args.path);
    return { json: { path, ...((await view.perform({ kind: 'open', path })) ?? { opened: true }) } };
  },
});
