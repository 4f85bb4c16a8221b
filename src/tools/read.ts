import * as z from 'zod';
import { GateError, invalidArgument } from '../base/errors';
import { LIMITS } from '../base/limits';
import { runPaced } from '../base/pace';
import { extensionOf, contentTypeOf } from '../base/paths';
import type { OpenFile } from '../index/open-file';
import { withoutShapes } from '../markdown/drawing';
import type { View } from '../view/view';
import { occurrenceArgument, pathArgument, refuseArguments, shortText } from './arguments';
import { naming } from './change-tool';
import { offsetOf } from './paging';
import { readMany } from './read-many';
import { openNamed } from './read-names';
import { asWritten, expandEmbeds, partOf, type Show } from './read-parts';
import { Renderer } from './read-render';
import { defineTool, type ToolResult } from './tool';

/** The image types that models accept. */
const IMAGE_TYPES = ['image/png', 'image/jpeg', 'image/gif', 'image/webp'];
/** A multiple of three, so that the pages of base64 can be joined. */
const BASE64_PAGE_BYTES = (LIMITS.pageCharacters * 3) / 4;
const TEXT_ARGUMENTS = ['heading', 'block', 'occurrence', 'start_line', 'end_line', 'expand_embeds', 'render'] as const;

const input = z.object({
  path: pathArgument.optional().describe('Or a name, alias, [[Note#Heading]], @active, @daily, @daily/2031-03-04'),
  paths: z.array(pathArgument).min(1).optional().describe('Many at once. "Inbox/" is every note in that folder'),
  heading: shortText.optional().describe('"Notes" or "Log > Notes"'),
  block: shortText.optional(),
  occurrence: occurrenceArgument,
  start_line: z.int().min(1).optional(),
  end_line: z.int().min(1).optional(),
  page: z.int().min(1).optional().describe('Of a PDF'),
  expand_embeds: z.boolean().optional(),
  render: z.boolean().optional().describe('Run Dataview, base, tasks and query blocks'),
  encoding: z.enum(['utf8', 'base64']).optional().describe('The raw file'),
  cursor: z.string().optional(),
});

type ReadArguments = z.output<typeof input>;

export const read = defineTool({
  name: 'read',
  description: 'Read notes, a canvas, image or PDF, whole or in part. Gives the revision, then the content.',
  scopes: ['read:notes'],
  input,
  run(view, args) {
    if (args.path !== undefined && args.paths) throw invalidArgument('Give path or paths, not both.');
    if (args.paths)
      return readMany(view, args.paths, args.cursor, (name, cursor) => readOne(view, name, { ...args, cursor }));
    if (args.path === undefined) throw invalidArgument('The argument path is required, or paths.');
    return readOne(view, args.path, args);
  },
});

async function readOne(view: View, name: string, given: ReadArguments): Promise<ToolResult> {
  const { file, subpath } = await openNamed(view, name);
  const { path, revision, bytes } = file;
  const args = subpath ? withSubpath(given, path, subpath) : given;
  const json = { path, revision };
  const isPdf = extensionOf(path) === 'pdf' && !args.encoding;
  if (!isPdf) refuseArguments(args, ['page'], `goes with a PDF, and ${JSON.stringify(path)} is not read as one.`);
  const text = isPdf || args.encoding === 'base64' ? undefined : await file.textPaced();
  if (text !== undefined) return readText(view, file, text, json, args);
  const instead = isPdf ? 'Use page for a PDF.' : 'Leave it out.';
  refuseArguments(args, TEXT_ARGUMENTS, `goes with text, and ${JSON.stringify(path)} is not read as that. ${instead}`);
  if (args.encoding === 'base64') return readBase64(file, json, offsetOf(args.cursor));
  if (isPdf) return readPdf(view, file, json, args);
  refuseArguments(args, ['cursor'], `goes with text, and ${JSON.stringify(path)} is not read as that.`);
  const mimeType = contentTypeOf(path);
  if (IMAGE_TYPES.includes(mimeType) && bytes.length <= LIMITS.imageBytes) {
    return { json, image: { data: bytes.toString('base64'), mimeType } };
  }
  const notice =
    'This is not UTF-8 text free of NUL characters, nor an image small enough to show. Ask for encoding "base64" to get its bytes.';
  return { json: { ...json, size: bytes.length, type: mimeType, notice } };
}

/** What follows the `#` of a link counts as heading, block or page. Like the link, it means the first of its name. */
function withSubpath(args: ReadArguments, path: string, subpath: string): ReadArguments {
  refuseArguments(args, ['heading', 'block', 'page'], 'cannot be given with a link that names a part already.');
  const page = extensionOf(path) === 'pdf' ? /^page=([1-9]\d{0,8})\b/.exec(subpath)?.[1] : undefined;
  if (page) return { ...args, page: Number(page) };
  return { occurrence: 1, ...args, ...(subpath.startsWith('^') ? { block: subpath } : { heading: subpath }) };
}

async function readText(
  view: View,
  file: OpenFile,
  raw: string,
  json: object,
  args: ReadArguments,
): Promise<ToolResult> {
  const asCards = extensionOf(file.path) === 'canvas' && !args.encoding && file.entry.text !== '';
  const isMarkdown = extensionOf(file.path) === 'md' && !args.encoding;
  const whole = asCards ? file.entry.text : isMarkdown ? withoutShapes(raw) : raw;
  const { span, line } = await naming(file.path, () => runPaced(partOf(file, whole, args)));
  if (args.render) refuseArguments(args, ['encoding'], 'gives the raw file, and so does not go with render.');
  const show: Show = args.render ? async (...part) => (await Renderer.for(view)).render(...part) : asWritten;
  const pieces = await (args.expand_embeds ? expandEmbeds(view, file, whole, span, show) : show(file, whole, span));
  const start = offsetOf(args.cursor);
  const length = pieces.reduce((sum, piece) => sum + piece.length, 0);
  if (start > length)
    throw invalidArgument('cursor is past the end. The file may have changed; read it from the start.');
  const text = firstPage(sliceOf(pieces, start, start + LIMITS.pageCharacters + 1));
  const end = start + text.length;
  const what = asCards ? 'The cards and edges of the canvas' : 'The text of the drawing';
  const notice = whole === raw ? undefined : `${what}. Ask for encoding "utf8" to get its JSON.`;
  const more = end < length ? { total_characters: length, next_cursor: String(end) } : undefined;
  return { json: { ...json, line, notice, ...more }, text: text.toWellFormed() };
}

/** What `slice` would give of the joined pieces. */
function sliceOf(pieces: readonly string[], start: number, end: number): string {
  let [text, at] = ['', 0];
  for (const piece of pieces) {
    if (at < end) text += piece.slice(Math.max(0, start - at), end - at);
    at += piece.length;
  }
  return text;
}

/** Up to the last whole line that fits; within a line only when it is very long, and never within a character. */
function firstPage(text: string): string {
  const most = LIMITS.pageCharacters;
  if (most >= text.length) return text;
  const lineEnd = text.lastIndexOf('\n', most - 1) + 1;
  if (lineEnd > most / 2) return text.slice(0, lineEnd);
  return text.slice(0, (text.codePointAt(most - 1) ?? 0) > 0xffff ? most - 1 : most);
}

function readBase64({ bytes }: OpenFile, json: object, start: number): ToolResult {
  const end = start + BASE64_PAGE_BYTES;
  const next_cursor = end < bytes.length ? String(end) : undefined;
  return {
    json: { ...json, size: bytes.length, encoding: 'base64', next_cursor },
    text: bytes.toString('base64', start, end),
  };
}

/** The cursor counts pages already read. */
async function readPdf(view: View, file: OpenFile, json: object, args: ReadArguments): Promise<ToolResult> {
  if (args.page) refuseArguments(args, ['cursor'], 'does not go with page.');
  const skipped = args.page ? args.page - 1 : offsetOf(args.cursor);
  let used = 0;
  const enough = (page: string): boolean => !!args.page || (used += page.length + 20) >= LIMITS.pageCharacters;
  const { pageCount, pages } = await view.pdfText(file, skipped + 1, enough).catch((error: unknown) => {
    if (error instanceof GateError) throw error;
    throw invalidArgument(`${JSON.stringify(file.path)} cannot be read as a PDF: it is damaged or needs a password.`);
  });
  if (args.page && args.page > pageCount)
    throw invalidArgument(`${JSON.stringify(file.path)} has no page ${args.page}. Its last is ${pageCount}.`);
  const next_cursor = !args.page && skipped + pages.length < pageCount ? String(skipped + pages.length) : undefined;
  const text = pages.map((page, index) => `## Page ${skipped + index + 1}\n${page}\n`).join('\n');
  return { json: { ...json, pages: pageCount, next_cursor }, text };
}
