// An Excalidraw drawing is a note that lists its texts as Markdown, and ends in a block with its shapes as data.
import { invalidArgument } from '../base/errors';
import { bodyStartOf } from './frontmatter';
import { countBreaks } from './lines';
import type { Span } from './note';

const SHAPES_OPENING = /^##? Drawing[ \t]*\r?\n(?:[ \t]*\r?\n){0,3}```(?:compressed-)?json[ \t]*\r?\n/gm;
const DATA_OPENING =
  /^(?:%%[ \t]*\r?\n(?:#?[ \t]*\r?\n){0,3})?##? (?:Excalidraw Data|Text Elements|Drawing)[ \t]*\r?$/m;
const TEXT_KEYS = ['text', 'rawText', 'originalText', 'name', 'link'];

/** Spans the heading of the shapes and their fence, without its last line break. */
interface Shapes extends Span {
  /** The shapes' own texts that hold a `#`. */
  tagged: string[];
  isCompressed: boolean;
}

function isDrawing(text: string): boolean {
  return text.includes('excalidraw-plugin') && /^["']?excalidraw-plugin\b/m.test(text.slice(0, bodyStartOf(text)));
}

/** Undefined for any other note, and when the block holds something else than JSON, plain or compressed. */
function findShapes(text: string): Shapes | undefined {
  const opening = isDrawing(text) ? [...text.matchAll(SHAPES_OPENING)].at(-1) : undefined;
  if (!opening || opening.index < bodyStartOf(text)) return undefined;
  const start = opening.index + opening[0].length;
  const closing = text.indexOf('\n```', start - 1) + 1;
  if (closing === 0) return undefined;
  const data = text.slice(start, closing);
  const isCompressed = !/[^A-Za-z\d+/=\r\n]/.test(data);
  const tagged = isCompressed ? [] : taggedTexts(data);
  return tagged && { start: opening.index, end: closing + 3, tagged, isCompressed };
}

function taggedTexts(json: string): string[] | undefined {
  try {
    const { elements = [] } = JSON.parse(json) as { elements?: Record<string, unknown>[] };
    const texts = elements.flatMap((element) => TEXT_KEYS.map((key) => element[key]));
    return [...new Set(texts)].filter((text): text is string => typeof text === 'string' && text.includes('#'));
  } catch {
    return undefined;
  }
}

/**
 * A note as it is read and searched: a drawing without its shapes, and any other note as it is. All that is left keeps
 * its offset and line. A text with a `#` that only the shapes hold takes their place, so that its tag still hides.
 */
export function withoutShapes(text: string): string {
  const shapes = findShapes(text);
  if (!shapes) return text;
  const [head, rest] = [text.slice(0, shapes.start), text.slice(shapes.end)];
  const words = new Set(head.split(/\s+/));
  const unlisted = shapes.tagged.filter((tagged) => tagged.split(/\s+/).some((word) => !words.has(word)));
  let kept = unlisted.join(' ').replace(/[\s`%]+/g, ' ');
  if (!/^[%\s]*$/.test(rest))
    kept = (kept + '\n'.repeat(countBreaks(text, shapes.start, shapes.end))).padEnd(shapes.end - shapes.start);
  // A copy, as slices would keep the shapes in memory.
  return Buffer.from(head + kept + rest).toString();
}

/** Where the part of a drawing begins that Excalidraw writes anew at each save. Text added below it would be dropped. */
export function drawingDataStart(text: string): number | undefined {
  return isDrawing(text) ? DATA_OPENING.exec(text)?.index : undefined;
}

/**
 * The matches that a reader of a drawing means. Those in plain shapes count only when there is no other, and those in
 * compressed shapes never do: they are chance, and changing them would ruin the drawing.
 */
export function outsideShapes(text: string, matches: Span[]): Span[] {
  const shapes = matches.length > 0 ? findShapes(text) : undefined;
  if (!shapes) return matches;
  const outside = matches.filter(({ start, end }) => end <= shapes.start || start >= shapes.end);
  return outside.length > 0 || shapes.isCompressed ? outside : matches;
}

/** Refuses to put a drawing's text, as `read` gives it, in the place of the whole drawing. */
export function requireShapesKept(before: string, after: string): void {
  if (!findShapes(before) || findShapes(after)) return;
  throw invalidArgument(
    'This would erase or damage the shapes of the drawing, which read leaves out. Change its text with edit and old_text, or read it with encoding "utf8".',
  );
}
