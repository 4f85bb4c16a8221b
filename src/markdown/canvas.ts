import { decodeInSteps, digestOf } from '../base/bytes';
import { messageOf } from '../base/errors';
import { mapInSteps, runAtOnce, type Steps } from '../base/pace';
import { toNfc } from '../base/unicode';
import { prepareTags } from './hidden-tags';
import { countBreaks, textStart } from './lines';
import type { Note, Span } from './note';
import { EMPTY_NOTE, NoteBuilder } from './parse';

interface Rendered {
  text: string;
  note: Note;
}

/** Long canvases, for as long as their bytes are in use; and the digest of the bytes that each was made from. */
const renderings = new WeakMap<Buffer, Rendered>();
const digests = new WeakMap<Note, string>();

/** Obsidian takes an empty file as an empty canvas. */
export function canvasJson(json: string): unknown {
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
export function parseCanvas(json: string): Rendered {
  return runAtOnce(parseCanvasInSteps(json));
}

/** Has nothing to parse when it has had these bytes before, or when `known` was made from the same content. */
export function* parseLongCanvas(bytes: Buffer, known: Rendered | undefined): Steps<Rendered> {
  yield;
  const digest = digestOf(bytes);
  const kept = known && digests.get(known.note) === digest ? known : renderings.get(bytes);
  const canvas = kept ?? (yield* prepareTags(yield* parseCanvasInSteps(yield* decodeInSteps(bytes))));
  renderings.set(bytes, canvas);
  digests.set(canvas.note, digest);
  return canvas;
}

export function* parseCanvasInSteps(json: string): Steps<Rendered> {
  yield;
  let nodes: Fields[];
  let edges: Fields[];
  try {
    const canvas = canvasJson(json);
    if (typeof canvas !== 'object' || !canvas || Array.isArray(canvas)) throw new Error('it must be a JSON object');
    nodes = itemsOf(canvas, 'nodes');
    edges = itemsOf(canvas, 'edges');
  } catch (error) {
    return { text: '', note: { ...EMPTY_NOTE, propertiesError: `Invalid canvas: ${messageOf(error)}` } };
  }

  const page = new Page();
  for (const node of nodes) {
    yield;
    const group = node('type') === 'group';
    page.heading(`${group ? 'Group' : 'Card'} ${node('id')}`);
    const file = node(group ? 'background' : 'file');
    if (file) page.embed(file, node('subpath').replace(/^#/, ''));
    if (node('url')) page.plain(oneLine(node('url')));
    if (node('label')) yield* page.markdown(node('label'));
    if (node('text')) yield* page.markdown(node('text'));
  }
  if (edges.length > 0) page.heading('Edges');
  yield* mapInSteps(edges, (edge) => {
    const arrow = `${edge('fromEnd') === 'arrow' ? '<' : ''}--${edge('toEnd') === 'none' ? '' : '>'}`;
    const label = edge('label') && `: ${edge('label')}`;
    page.plain(oneLine(`- ${edge('fromNode')} ${arrow} ${edge('toNode')}${label}`));
    if (label) page.markCard(oneLine(edge('label')).length);
  });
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

  *markdown(text: string): Steps {
    yield* this.builder.addMarkdown(text, 0, this.line, this.text.length);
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
