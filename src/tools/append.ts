import * as z from 'zod';
import { runPaced, type Steps } from '../base/pace';
import { extensionOf } from '../base/paths';
import { addCard } from '../markdown/canvas-edit';
import { appendText } from '../markdown/edit';
import { occurrenceArgument, pathArgument, refuseArguments, shortText } from './arguments';
import { changeArguments, defineChange, naming } from './change-tool';
import { createShown } from './extensions';

const input = z.object({
  path: pathArgument,
  content: z.string(),
  heading: shortText.optional(),
  create_heading: z.boolean().optional().describe('If missing'),
  occurrence: occurrenceArgument,
  position: z.enum(['end', 'start']).optional(),
  edge_from: shortText.optional().describe('Id of a card to join to the new one'),
  edge_label: shortText.optional(),
  ...changeArguments,
});

type AppendArguments = z.output<typeof input>;

export const append = defineChange({
  name: 'append',
  description:
    'Add lines to a note, or under a heading; or a card to a free place on a canvas. Creates a missing note; @daily starts from its template.',
  scopes: ['write:notes'],
  annotations: { destructiveHint: false, openWorldHint: false },
  keepsLinks: true,
  input,
  async stage(edits, args) {
    const path = edits.filePath(args.path);
    const file = edits.openIfThere(path, args.if_revision);
    const { text: before, ...start } = file ? { text: await file.readText() } : await edits.template(path);
    const { text, ...card } = await naming(path, () => runPaced(added(path, before, args)));
    if (file) return { path, revision: await edits.update(file, text), ...card };
    return { path, revision: await createShown(edits, path, text, before), created: true, ...start, ...card };
  },
});

/** The file's new text, and the id and place of the card if it is a canvas. */
function* added(
  path: string,
  before: string,
  args: AppendArguments,
): Steps<{ text: string; card?: string; x?: number; y?: number }> {
  const { content, edge_from: from, edge_label: label } = args;
  if (args.heading === undefined) refuseArguments(args, ['create_heading', 'occurrence'], 'goes with heading.');
  if (from === undefined) refuseArguments(args, ['edge_label'], 'goes with edge_from.');
  if (extensionOf(path) === 'canvas') {
    refuseArguments(args, ['heading', 'position'], 'does not go with a canvas. To change a card, use edit.');
    const { json, id, x, y } = yield* addCard(before, content, from === undefined ? undefined : { from, label });
    return { text: json, card: id, x, y };
  }
  refuseArguments(args, ['edge_from'], 'goes with a canvas.');
  const isMarkdown = extensionOf(path) === 'md';
  return { text: yield* appendText(before, content, { ...args, createHeading: args.create_heading, isMarkdown }) };
}
