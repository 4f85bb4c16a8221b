import * as z from 'zod';
import { GateError, invalidArgument } from '../base/errors';
import { filterInSteps, mapInSteps, Pacer, runPaced, type Steps } from '../base/pace';
import { isNote, stemOf } from '../base/paths';
import type { Backlink, Entry } from '../index/entry';
import type { Targets } from '../index/resolved-links';
import type { Reader } from '../index/visible-index';
import { Anchors, lacksAnchor } from '../markdown/anchors';
import { countBreaks, lineEnd, lineStart } from '../markdown/lines';
import { mentionFinder } from '../markdown/mentions';
import type { Span } from '../markdown/note';
import type { View } from '../view/view';
import { likelyTarget, namesAttachment } from './links-guess';
import { clip, offsetOf, page, pagingArguments, type Paging } from './paging';
import { openNamed } from './read-names';
import { defineTool } from './tool';

/** A row shows a line of up to this many characters whole, and of a longer one `CONTEXT` on each side of its link. */
const WHOLE_LINE = 160;
const CONTEXT = 40;
const FILES_BETWEEN_CLOCK_READS = 16;

/** `to` is absent for a link to a file that is not there. */
type Edge = Backlink & { to?: Entry };

export const links = defineTool({
  name: 'links',
  description:
    "A file's backlinks (incoming, the default), outgoing links or unlinked mentions; or, in a folder or the vault, " +
    'unresolved links (each with a likely target) or orphans.',
  scopes: ['read:notes'],
  input: z.object({
    path: z.string().optional(),
    kind: z.enum(['incoming', 'outgoing', 'mentions', 'unresolved', 'orphans']).optional(),
    depth: z.int().min(1).optional().describe('Hops to follow'),
    ...pagingArguments,
  }),
  async run(view, { kind = 'incoming', depth = 1, ...args }) {
    const follows = kind === 'incoming' || kind === 'outgoing';
    if (args.path === undefined && (follows || kind === 'mentions'))
      throw invalidArgument(`The argument path is required for ${kind}${follows ? ' links' : ''}.`);
    if (depth > 1 && !follows) throw invalidArgument('depth goes with incoming and outgoing links.');
    const name = args.path ?? '';
    const pacer = new Pacer();
    const index = await view.index();
    if (kind === 'mentions')
      return { json: await runPaced(mentions(index, (await openNamed(view, name)).file.entry, args)) };
    // An answer about the whole vault runs to many pages, so it is worked out once for all of them.
    const answer = <Found>(find: (files: Entry[]) => Promise<Found>): Promise<Found> =>
      name === '' && !follows ? index.remembered(kind, () => find(index.files())) : filesAt(view, name).then(find);
    if (kind === 'orphans') {
      const found = await answer((files) => orphans(index, files));
      const { rows, next_cursor } = page(found, args, ({ path }) => ({ source: path }));
      return { json: { links: rows, total: found.length, next_cursor } };
    }
    const edgesOf = kind === 'incoming' ? incoming : follows ? outgoing : unresolved;
    const edges = await answer(async (files) => {
      const walked = await runPaced(walk(index, files, edgesOf, depth));
      return follows ? walked : runPaced(attachmentsLast(walked));
    });
    if (pacer.due()) await pacer.pause();
    const { rows, next_cursor } = page(edges, args, rowOf);
    for (const [at, row] of rows.entries()) {
      const edge = edges[offsetOf(args.cursor) + at];
      if (!edge || !row.unresolved) continue;
      if (pacer.due()) await pacer.pause();
      row.did_you_mean = await likelyTarget(index, edge);
    }
    return { json: { links: rows, total: edges.length, next_cursor } };
  },
});

/** The files below a folder, or the one that a path, link or alias names. */
async function filesAt(view: View, name: string): Promise<Entry[]> {
  try {
    return await view.filesIn(view.path(name));
  } catch (error) {
    if (!(error instanceof GateError) || error.code !== 'not_found') throw error;
    return [(await openNamed(view, name)).file.entry];
  }
}

/** In a vault that was copied without its images, the links to those would bury the links that can be mended. */
function* attachmentsLast(edges: Edge[]): Steps<Edge[]> {
  const parts: [Edge[], Edge[]] = [[], []];
  yield* mapInSteps(edges, (edge) => parts[namesAttachment(edge.link.target) ? 1 : 0].push(edge));
  return parts[0].concat(parts[1]);
}

function rowOf(edge: Edge) {
  const { source, link, to } = edge;
  return {
    source: source.path,
    target: to?.path ?? link.target,
    line: link.line,
    link: clip(source.text.slice(link.start, link.end)),
    text: lineAround(source.text, link),
    property: link.property,
    unresolved: isBroken(edge) || undefined,
    did_you_mean: undefined as string | undefined,
  };
}

/** The line that holds a span. A long one is cut around it. */
function lineAround(text: string, span: Span): string {
  const wide = textAround(text, span, WHOLE_LINE);
  return wide.length <= WHOLE_LINE ? wide : textAround(text, span, CONTEXT);
}

function textAround(text: string, span: Span, context: number): string {
  const from = Math.max(0, span.start - context);
  const near = text.slice(from, Math.min(span.end, span.start + 2 * WHOLE_LINE) + context);
  const [start, end] = [lineStart(near, span.start - from), lineEnd(near, span.start - from)];
  const before = start === 0 && from > 0 && text[from - 1] !== '\n' ? '…' : '';
  const after = /[^\r\n]/.test(text.charAt(from + end)) ? '…' : '';
  return (
    before +
    near
      .slice(start, end)
      .replace(/^\p{Cs}|\p{Cs}$/gu, '')
      .trim() +
    after
  );
}

function isBroken({ link, to }: Edge): boolean {
  return !to || lacksAnchor(to, link.subpath);
}

/** Gives the edges back, once `isBroken` can answer quickly for each. */
function* withAnchors(edges: Edge[]): Steps<Edge[]> {
  for (const { link, to } of edges) if (to && link.subpath) yield* Anchors.inSteps(to);
  return edges;
}

function* incoming(index: Reader, to: Entry): Steps<Edge[]> {
  return yield* withAnchors(yield* mapInSteps(index.backlinks(to.path), ({ source, link }) => ({ source, link, to })));
}

/** Links within the note are left out, unless they are broken. */
function* outgoing(index: Reader, source: Entry): Steps<Edge[]> {
  const edges = yield* edgesFrom(source, yield* index.targetsInSteps(source));
  return yield* filterInSteps(edges, (edge) => edge.link.target !== '' || isBroken(edge));
}

function* edgesFrom(source: Entry, targets: Targets): Steps<Edge[]> {
  return yield* withAnchors(yield* mapInSteps(source.note.links, (link, at) => ({ source, link, to: targets[at] })));
}

/** The index replaces a note's list of targets whenever the note or a target changes. */
const brokenLinks = new WeakMap<Targets, Edge[]>();

function* unresolved(index: Reader, source: Entry): Steps<Edge[]> {
  const targets = yield* index.targetsInSteps(source);
  let edges = brokenLinks.get(targets);
  if (!edges) brokenLinks.set(targets, (edges = yield* filterInSteps(yield* edgesFrom(source, targets), isBroken)));
  return edges;
}

/** The places where other notes name a file or one of its aliases without linking it. */
function* mentions(index: Reader, { path, note }: Entry, paging: Paging): Steps<object> {
  const find = mentionFinder([stemOf(path), ...note.aliases]);
  const found: { source: Entry; span: Span; line: number }[] = [];
  for (const source of index.files()) {
    let [line, counted] = [1, 0];
    const spans = source.path === path ? [] : yield* find(source.text, source.note.bodyStart);
    for (const span of spans) {
      line += countBreaks(source.text, counted, (counted = span.start));
      found.push({ source, span, line });
    }
    yield;
  }
  const { rows, next_cursor } = page(found, paging, ({ source, span, line }) => ({
    source: source.path,
    line,
    mention: clip(source.text.slice(span.start, span.end)),
    text: lineAround(source.text, span),
  }));
  return { links: rows, total: found.length, next_cursor };
}

/** Breadth first, each file once. */
function* walk(index: Reader, start: Entry[], edgesOf: typeof incoming, depth: number): Steps<Edge[]> {
  const visited = new Set(depth > 1 ? start.map(({ path }) => path) : []);
  const edges: Edge[] = [];
  for (let level = start, hop = 1; level.length > 0; hop++) {
    const next: Entry[] = [];
    for (const [at, file] of level.entries()) {
      yield* mapInSteps(yield* edgesOf(index, file), (edge) => {
        edges.push(edge);
        for (const path of hop < depth ? [edge.source.path, (edge.to ?? file).path] : []) {
          const entry = visited.has(path) ? undefined : index.get(path);
          visited.add(path);
          if (entry) next.push(entry);
        }
      });
      if (at % FILES_BETWEEN_CLOCK_READS === 0) yield;
    }
    level = next;
  }
  return edges;
}

async function orphans(index: Reader, files: Entry[]): Promise<Entry[]> {
  const pacer = new Pacer();
  const found: Entry[] = [];
  for (const [at, file] of files.entries()) {
    const sources = index.sourcesOf(file);
    if (sources.length <= 1 && (sources[0] ?? file).path === file.path && isNote(file.path)) found.push(file);
    if (at % FILES_BETWEEN_CLOCK_READS === 0 && pacer.due()) await pacer.pause();
  }
  return found;
}
