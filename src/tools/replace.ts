import * as z from 'zod';
import { invalidArgument } from '../base/errors';
import { Pacer, runPaced, type Steps } from '../base/pace';
import { extensionOf } from '../base/paths';
import type { Entry } from '../index/entry';
import { replaceInCards, replaceText } from '../markdown/replace-text';
import { findText, mayHold } from '../markdown/find-text';
import { shortText } from './arguments';
import { changeArguments, defineChange } from './change-tool';
import { isUnindexed, matchingNotes, summaryOf } from './many-notes';

export const replace = defineChange({
  name: 'replace',
  description: 'Replace exact text in many notes, skipping those without it.',
  scopes: ['write:notes', 'bulk:notes'],
  showsSample: true,
  input: z.object({
    query: shortText.optional().describe('As in search. Default: all notes'),
    path: z.string().optional().describe('Folder'),
    old_text: z.string(),
    new_text: z.string(),
    dry_run: changeArguments.dry_run,
  }),
  async stage(edits, args) {
    const { old_text: old, new_text: fresh } = args;
    if (old === '') throw invalidArgument('old_text is empty. Give the text to replace.');
    const notes = await matchingNotes(edits, args);
    const isLikely = mayHold(old);
    const pacer = new Pacer();
    const likely: Entry[] = [];
    for (const note of notes) {
      if (isUnindexed(note) || isLikely(note.text)) likely.push(note);
      if (pacer.due()) await pacer.pause();
    }
    function* replaced(text: string, path: string): Steps<string> {
      if (extensionOf(path) === 'canvas') return (yield* replaceInCards(text, old, fresh, { all: true })) ?? text;
      return (yield* findText(text, old)).length > 0 ? yield* replaceText(text, old, fresh, { all: true }) : text;
    }
    const rewritten = await edits.bulk.rewrite(likely, (text, path) => runPaced(replaced(text, path)));
    return { notes_matched: notes.length, ...summaryOf(rewritten) };
  },
});
