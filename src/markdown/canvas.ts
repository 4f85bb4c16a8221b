import * as z from 'zod';
import { invalidArgument, messageOf } from '../base/errors';
import { runAtOnce } from '../base/pace';
import { toNfc } from '../base/unicode';
import { countBreaks, textStart } from './lines';
import type { Note, Span } from './note';
import { EMPTY_NOTE, NoteBuilder } from './parse';

const optionalText = z.string().optional();
const box = z.object({ id: z.string(), x: z.number(), y: z.number(), width: z.number(), height: z.number() });
const side = z.enum(['top', 'right', 'bottom', 'left']).optional();
const tip = z.enum(['none', 'arrow']).optional();

/** JSON Canvas 1.0. Other keys are allowed, as plugins add their own. */
const validCanvas = z.object({
  nodes: z
    .array(
      z.discriminatedUnion('type', [
        box.extend({ type: z.literal('text'), text: z.string() }),
        box.extend({ type: z.literal('file'), file: z.string(), subpath: optionalText }),
        box.extend({ type: z.literal('link'), url: z.string() }),
        box.extend({ type: z.literal('group'), label: optionalText, background: optionalText }),
      ]),
    )
    .default([]),
  edges: z
    .array(
      z.object({
        ...{ id: z.string(), fromNode: z.string(), toNode: z.string(), label: optionalText },
        ...{ fromSide: side, toSide: side, fromEnd: tip, toEnd: tip },
      }),
    )
    .default([]),
});

export function checkCanvas(json: string): void {
  const refuse = (fault: string) => invalidArgument(`This is not a valid canvas: ${fault}.`);
  let value: unknown;
  try {
    value = parseJson(json);
  } catch (error) {
    throw refuse(messageOf(error));
  }
  const { data, error } = validCanvas.safeParse(value);
  if (!data) throw refuse(error.issues.slice(0, 3).map(describeIssue).join('; '));
  for (const [kind, items] of Object.entries(data)) {
    const ids = new Set<string>();
    for (const { id } of items) {
      if (ids.has(id)) throw refuse(`two ${kind} have the id ${JSON.stringify(id)}`);
      ids.add(id);
    }
  }
  const nodes = new Set(data.nodes.map((node) => node.id));
  for (const { id, fromNode, toNode } of data.edges) {
    const missing = [fromNode, toNode].find((node) => !nodes.has(node));
    if (missing !== undefined)
      throw refuse(`edge ${JSON.stringify(id)} joins ${JSON.stringify(missing)}, which is no node`);
  }
}

function describeIssue({ path, message }: z.core.$ZodIssue): string {
  return `${path.join('.') || 'the top level'}: ${message}`;
}

/** Obsidian takes an empty file as an empty canvas. */
function parseJson(json: string): unknown {
  return JSON.parse(json.slice(textStart(json)).trim() || '{}');
}

/** Reading is lenient: a card with a missing or mistyped field keeps its other ones, so its tags still hide it. */
type Fields = (name: string) => string;

function itemsOf(canvas: object, key: 'nodes' | 'edges'): Fields[] {
  const items = (canvas as Record<string, unknown>)[key] ?? [];
  if (!Array.isArray(items)) throw new Error(`"${key}" must be a list`);
  return items.map((item: Record<string, unknown> | null) => (name) => {
    const value = item?.[name];
    return typeof value === 'string' ? value : '';
  });
}

/** Renders a canvas as Markdown: a section for each card and group, headed by its id, then the edges. */
export function parseCanvas(json: string): { text: string; note: Note } {
  let nodes: Fields[];
  let edges: Fields[];
  try {
    const canvas = parseJson(json);
    if (typeof canvas !== 'object' || !canvas || Array.isArray(canvas)) throw new Error('it must be a JSON object');
    nodes = itemsOf(canvas, 'nodes');
    edges = itemsOf(canvas, 'edges');
  } catch (error) {
    return { text: '', note: { ...EMPTY_NOTE, propertiesError: `Invalid canvas: ${messageOf(error)}` } };
  }

  const page = new Page();
  for (const node of nodes) {
    const group = node('type') === 'group';
    page.heading(`${group ? 'Group' : 'Card'} ${node('id')}`);
    const file = node(group ? 'background' : 'file');
    if (file) page.embed(file, node('subpath').replace(/^#/, ''));
    if (node('url')) page.plain(oneLine(node('url')));
    if (node('label')) page.markdown(node('label'));
    if (node('text')) page.markdown(node('text'));
  }
  if (edges.length > 0) page.heading('Edges');
  for (const edge of edges) {
    const arrow = `${edge('fromEnd') === 'arrow' ? '<' : ''}--${edge('toEnd') === 'none' ? '' : '>'}`;
    const label = edge('label') && `: ${edge('label')}`;
    page.plain(oneLine(`- ${edge('fromNode')} ${arrow} ${edge('toNode')}${label}`));
    if (label) page.markCard(oneLine(edge('label')).length);
  }
  return { text: page.text, note: { ...page.builder.build(), cards: page.cards } };
}

function oneLine(text: string): string {
  return text.replace(/[\r\n]+/g, ' ');
}

/** Each card is parsed alone, so that an open code fence in one does not swallow the next. */
class Page {
  readonly builder = new NoteBuilder();
  readonly cards: Span[] = [];
  text = '';
  private line = 1;

  plain(text: string): void {
    this.text += `${text}\n`;
    this.line += countBreaks(text, 0, text.length) + 1;
  }

  markdown(text: string): void {
    runAtOnce(this.builder.addMarkdown(text, 0, this.line, this.text.length));
    this.plain(text);
    this.markCard(text.length);
  }

  /** Takes the last `length` characters that were added for a card's own text. */
  markCard(length: number): void {
    const end = this.text.length - 1;
    this.cards.push({ start: end - length, end });
  }

  heading(title: string): void {
    if (this.text) this.plain('');
    const text = oneLine(title).trim();
    const start = this.text.length;
    this.builder.headings.push({ start, end: start + text.length + 2, level: 1, text, line: this.line });
    this.plain(`# ${text}`);
  }

  embed(file: string, subpath: string): void {
    const written = oneLine(`![[${file}${subpath && `#${subpath}`}]]`);
    const start = this.text.length;
    this.builder.addLink({ target: toNfc(file), subpath, embed: true }, start, start + written.length, this.line);
    this.plain(written);
  }
}
