import * as z from 'zod';
import { GateError, invalidArgument } from '../../base/errors';
import { LIMITS } from '../../base/limits';
import { extensionOf, normalizePath, stemOf } from '../../base/paths';
import { toNfc } from '../../base/unicode';
import type { Entry } from '../../index/entry';
import { fillTemplate } from '../../markdown/template';
import type { View } from '../../view/view';
import { page } from '../paging';
import { defineOperation } from '../tool';

/** `{{topic}}` is an argument. `{{title}}`, `{{date}}` and `{{time}}` are filled in as in any template. */
const ARGUMENT = /\{\{ *(?!(?:title|date|time) *\}\})(\p{L}[\p{L}\p{M}\p{N}_-]{0,63}) *\}\}/giu;
const DESCRIPTION_LENGTH = 500;

/** The visible notes below the owner's prompts folder, each named by its path from there. */
async function promptsIn(view: View): Promise<{ name: string; entry: Entry }[]> {
  if (!view.promptsFolder) return [];
  const folder = normalizePath(view.promptsFolder);
  return (await view.index())
    .files(folder)
    .filter(({ path }) => extensionOf(path) === 'md')
    .map((entry) => ({ name: entry.path.slice(folder ? folder.length + 1 : 0, -'.md'.length), entry }));
}

function bodyOf({ text, note }: Entry): string {
  return toNfc(text.slice(note.bodyStart)).trim();
}

function argumentsOf(body: string): string[] {
  return [...new Set(Array.from(body.matchAll(ARGUMENT), ([, name = '']) => name))];
}

function descriptionOf({ path, note }: Entry): string {
  const { description } = note.properties;
  return typeof description === 'string' ? description.slice(0, DESCRIPTION_LENGTH).toWellFormed() : `The note ${path}`;
}

export const listPrompts = defineOperation({
  name: 'prompts_list',
  scopes: ['read:notes'],
  input: z.object({ cursor: z.string().optional() }),
  async run(view, paging): Promise<{ prompts: object[]; nextCursor?: string }> {
    const { rows, next_cursor } = page(await promptsIn(view), paging, ({ name, entry }) => {
      view.shown(entry.path);
      const wanted = argumentsOf(bodyOf(entry)).map((argument) => ({ name: argument, required: true }));
      return { name, description: descriptionOf(entry), arguments: wanted };
    });
    return { prompts: rows, nextCursor: next_cursor };
  },
});

export const getPrompt = defineOperation({
  name: 'prompts_get',
  scopes: ['read:notes'],
  input: z.object({ name: z.string().max(LIMITS.pathLength), arguments: z.record(z.string(), z.string()).optional() }),
  async run(view, args) {
    const wanted = toNfc(args.name);
    const prompt = (await promptsIn(view)).find(({ name }) => name === wanted);
    if (!prompt) throw invalidArgument(`No prompt is named ${JSON.stringify(args.name)}. prompts/list names them.`);
    const { entry } = await view.open(prompt.entry.path).parsed();
    const values = new Map(Object.entries(args.arguments ?? {}));
    const missing = argumentsOf(bodyOf(entry)).filter((name) => !values.has(name));
    if (missing.length > 0) throw invalidArgument(`This prompt needs the arguments: ${missing.join(', ')}.`);

    // Arguments go in last and in one pass, so that nothing in them is taken for a placeholder.
    const filled = fillTemplate(bodyOf(entry), { title: stemOf(entry.path), date: view.now(), now: view.now() });
    let length = filled.length;
    const text = filled.replace(ARGUMENT, (placeholder, name: string) => {
      const value = values.get(name) ?? placeholder;
      length += value.length;
      if (length > LIMITS.requestBytes) {
        throw new GateError('too_large', `A filled prompt holds at most ${LIMITS.requestBytes} characters.`);
      }
      return value;
    });
    return { description: descriptionOf(entry), messages: [{ role: 'user', content: { type: 'text', text } }] };
  },
});
