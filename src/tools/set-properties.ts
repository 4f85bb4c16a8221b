import * as z from 'zod';
import { invalidArgument } from '../base/errors';
import { extensionOf } from '../base/paths';
import { editProperties } from '../markdown/properties-edit';
import { jsonObject, pathArgument } from './arguments';
import { changeArguments, defineChange, editText } from './change-tool';

export const setProperties = defineChange({
  name: 'set_properties',
  description: 'Change a note\'s properties (frontmatter), leaving all else as it is. Write links as "[[Note]]".',
  scopes: ['write:notes'],
  input: z.object({
    path: pathArgument,
    set: jsonObject('An object, or its JSON: {"rating": 7}').optional(),
    add: jsonObject('Items to add to lists, likewise: {"tags": ["a"]}').optional(),
    remove: z.array(z.string()).optional().describe('Property names'),
    ...changeArguments,
  }),
  stage(edits, args) {
    if (!args.set && !args.add && !args.remove) throw invalidArgument('Give at least one of set, add and remove.');
    return editText(edits, args, (text, path) => {
      if (extensionOf(path) !== 'md') throw invalidArgument('Only Markdown notes have properties.');
      return editProperties(text, args);
    });
  },
});
