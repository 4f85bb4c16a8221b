import { decodeInSteps, LONG_BYTES, sharedEnd, sharedStart } from '../base/bytes';
import { Pacer, runPaced, type Steps } from '../base/pace';
import { comparePaths, linkKey } from '../base/paths';
import type { Entry } from '../index/entry';
import { parsedFile } from '../index/make-entry';
import type { Step } from '../journal/change';
import { Anchors, lacksAnchor } from '../markdown/anchors';
import type { Address } from '../markdown/relink';
import { StagedLinks } from './staged-links';
import type { Transaction } from './transaction';

export interface BrokenLink {
  source: string;
  /** As it would stand between the brackets. */
  link: string;
}

/** What makes a link, heading or block id, or can turn one into code. */
const STRUCTURE = /[#^`<[\]]|~~~|%%|\$\$|-->|^[ \t>]*(?:=+|-+)[ \t]*\r?$/m;
const HEADING_WITH_TAG_OR_LINK = /^#{1,6}[ \t][^\n#[]*[#[].*/gm;
const TASK_BOXES = /\[.\] /g;
const LINE_FEED = 10;
const LINKS_BETWEEN_CLOCK_READS = 64;

type Version = Pick<Entry, 'path' | 'size' | 'text' | 'note'>;

/**
 * The visible links that led somewhere before the staged steps and no longer do: those to a file, heading or block that
 * is gone, and those whose own text was changed.
 * @param keepsLinks Set for steps that can break a link only by rewriting a tag or link that is part of a heading.
 */
export async function brokenLinks(transaction: Transaction, keepsLinks = false): Promise<BrokenLink[]> {
  const replaced = replacedBytes(transaction.plan.steps);
  // Most edits end here, and so do not wait for the index.
  if (!(await runPaced(mayBreakAny(transaction, replaced, keepsLinks ? rewritesHeading : mayBreakLinks)))) return [];
  const links = await StagedLinks.of(transaction);
  const pacer = new Pacer();
  const earlier = new Map<string, Version>();
  for (const [path, bytes] of replaced) {
    const version = await runPaced(parsedFile(path, bytes, transaction.tables.get(path)));
    earlier.set(path, version);
    // Asking for one anchor works out all those of its note, with no pause.
    if (version.size > LONG_BYTES)
      for (const file of [version, links.get(path) ?? version]) await runPaced(Anchors.inSteps(file));
    if (pacer.due()) await pacer.pause();
  }
  // Files that were deleted still resolve here, so that a link that falls to a namesake counts as broken too.
  const resolver = links.resolver('seen', new Map([...replaced.keys()].map((path) => [path, path])));
  const leads = ({ target, subpath }: Address, from: string, when: 'before' | 'after'): boolean => {
    const path = resolver.resolve(target, from) ?? '';
    const file = (when === 'before' ? earlier.get(path) : undefined) ?? links.get(path);
    return file !== undefined && !lacksAnchor(file, subpath);
  };

  const keys = new Set([...replaced.keys()].map(linkKey));
  const linkers = await links.linkers(keys);
  const sources = new Set([...linkers, ...[...replaced.keys()].flatMap((path) => links.get(path) ?? [])]);
  const broken: BrokenLink[] = [];
  for (const source of sources) {
    const written = earlier.get(source.path)?.note.links;
    const isPaired = written?.length === source.note.links.length;
    for (const [at, link] of links.sees(source) ? links.linksOf(source).entries() : []) {
      if (at % LINKS_BETWEEN_CLOCK_READS === 0 && pacer.due()) await pacer.pause();
      const { target, subpath = '' } = (isPaired ? written[at] : undefined) ?? link;
      const isRewritten = target !== link.target || subpath !== link.subpath;
      if (!isRewritten && target !== '' && !keys.has(linkKey(target))) continue;
      if (leads(link, source.path, 'after') || !leads({ target, subpath }, source.path, 'before')) continue;
      broken.push({ source: source.path, link: link.subpath ? `${link.target}#${link.subpath}` : link.target });
    }
    if (pacer.due()) await pacer.pause();
  }
  return broken.sort((a, b) => comparePaths(a.source, b.source));
}

function* mayBreakAny(
  { stage }: Transaction,
  replaced: Map<string, Buffer>,
  mayBreak: typeof mayBreakLinks,
): Steps<boolean> {
  for (const [path, bytes] of replaced) {
    yield;
    if (yield* mayBreak(bytes, stage.read(path)?.bytes)) return true;
  }
  return false;
}

function* rewritesHeading(before: Buffer, after: Buffer | undefined): Steps<boolean> {
  if (!after) return false;
  const headings = (yield* decodeInSteps(differingLines(before, after)[0])).match(HEADING_WITH_TAG_OR_LINK);
  if (!headings) return false;
  yield;
  const kept = new Set((yield* decodeInSteps(after)).match(HEADING_WITH_TAG_OR_LINK));
  return headings.some((heading) => !kept.has(heading));
}

/** False when the lines that differ hold nothing that a link depends on. */
function* mayBreakLinks(before: Buffer, after: Buffer | undefined): Steps<boolean> {
  if (!after) return true;
  for (const lines of differingLines(before, after)) {
    if (STRUCTURE.test((yield* decodeInSteps(lines)).replace(TASK_BOXES, ''))) return true;
  }
  return false;
}

/** Of each version, the lines that differ and the line on each side of them. */
function differingLines(before: Buffer, after: Buffer): [Buffer, Buffer] {
  const head = sharedStart(before, after);
  const tail = sharedEnd(before, after, head);
  const linesOf = (bytes: Buffer): Buffer => {
    const back = (from: number): number => (from > 0 ? bytes.lastIndexOf(LINE_FEED, from - 1) : -1);
    const on = (from: number): number => bytes.indexOf(LINE_FEED, from) + 1 || bytes.length;
    return bytes.subarray(back(back(head)) + 1, on(on(bytes.length - tail)));
  };
  return [linesOf(before), linesOf(after)];
}

/** What each file that the steps update or delete held at first, by the path that it has at last. */
function replacedBytes(steps: readonly Step[]): Map<string, Buffer> {
  const replaced = new Map<string, Buffer>();
  for (const step of steps) {
    const first = replaced.get(step.path);
    if (step.kind === 'update' || step.kind === 'delete') replaced.set(step.path, first ?? step.before);
    else if (step.kind === 'move' && first) {
      replaced.delete(step.path);
      replaced.set(step.to, first);
    }
  }
  return replaced;
}
