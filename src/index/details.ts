import { runAtOnce, runPaced, type Steps } from '../base/pace';
import { extensionOf } from '../base/paths';
import { mayHoldFields, noteFields, type InlineField } from '../markdown/inline-fields';
import { layoutOf, type Layout, type ListItem } from '../markdown/list-items';
import type { Note } from '../markdown/note';
import type { Entry } from './entry';

// The part of the index that is filled on first use, so that a vault pays nothing for it at start. It is kept for as
// long as the note's text stays the same.
const layouts = new WeakMap<Note, Layout>();
const fields = new WeakMap<Note, readonly InlineField[]>();

const NO_FIELDS: readonly InlineField[] = [];

export function listItemsOf(entry: Entry): readonly ListItem[] {
  return (layouts.get(entry.note) ?? runAtOnce(parseLayout(entry))).items;
}

/** The inline fields of the note as a whole. Those of a task belong to the task alone. */
export function inlineFieldsOf(entry: Entry): readonly InlineField[] {
  return fields.get(entry.note) ?? runAtOnce(parseFields(entry));
}

/** Parses `entries` with pauses, so that `listItemsOf`, or else `inlineFieldsOf`, need not parse. */
export async function prepareDetails(entries: readonly Entry[], listItems: boolean): Promise<void> {
  function* parse(): Steps {
    for (const entry of entries) {
      if ((listItems ? layouts : fields).has(entry.note)) continue;
      yield* listItems ? parseLayout(entry) : parseFields(entry);
      yield;
    }
  }
  await runPaced(parse());
}

function* parseLayout({ text, note }: Entry): Steps<Layout> {
  const layout = yield* layoutOf(text, note);
  layouts.set(note, layout);
  return layout;
}

function* parseFields({ path, text, note }: Entry): Steps<readonly InlineField[]> {
  const mayHold = extensionOf(path) === 'md' && mayHoldFields(text);
  const found = mayHold ? yield* noteFields(text, note, layouts.get(note) ?? (yield* layoutOf(text, note))) : [];
  fields.set(note, found.length > 0 ? found : NO_FIELDS);
  return found;
}
