import * as z from 'zod';
import { invalidArgument } from '../base/errors';
import { runPaced, type Steps } from '../base/pace';
import { extensionOf } from '../base/paths';
import { replaceBlock, replaceSection } from '../markdown/edit';
import { replaceInCards, replaceText } from '../markdown/replace-text';
import { occurrenceArgument, pathArgument, shortText } from './arguments';
import { changeArguments, defineChange, editText } from './change-tool';

export const edit = defineChange({
  name: 'edit',
  description:
    'Replace one of: old_text (exact, and unique unless all or occurrence), all that is under a heading, or a ^block.',
  scopes: ['write:notes'],
  input: z.object({
    path: pathArgument,
    old_text: z.string().optional(),
    all: z.boolean().optional(),
    heading: shortText.optional().describe('The heading line itself stays'),
    block: shortText.optional(),
    new_text: z.string(),
    occurrence: occurrenceArgument,
    ...changeArguments,
  }),
  stage(edits, args) {
    const { old_text: old, heading, block, new_text: fresh, occurrence } = args;
    if ([old, heading, block].filter((target) => target !== undefined).length !== 1) {
      throw invalidArgument('Give exactly one of old_text, heading and block.');
    }
    if (args.all && old === undefined) throw invalidArgument('all goes with old_text.');
    function* edited(text: string, path: string): Steps<string> {
      if (old !== undefined) {
        const inCards = extensionOf(path) === 'canvas' ? yield* replaceInCards(text, old, fresh, args) : undefined;
        return inCards ?? (yield* replaceText(text, old, fresh, { ...args, isMarkdown: extensionOf(path) === 'md' }));
      }
      return yield* heading === undefined
        ? replaceBlock(text, block ?? '', fresh, occurrence)
        : replaceSection(text, heading, fresh, occurrence);
    }
    return editText(edits, args, (text, path) => runPaced(edited(text, path)));
  },
});
