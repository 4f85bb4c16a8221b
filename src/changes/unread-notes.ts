import { LIMITS } from '../base/limits';
import { Pacer } from '../base/pace';
import { isNote, linkKey, parentOf } from '../base/paths';
import type { Disk } from '../disk/disk';
import type { Catalogue } from '../index/catalogue';
import type { Origin, Plan } from '../journal/change';
import { netMoves } from '../journal/steps';

/** These look through every note for what they must rewrite, as a move does. */
const REWRITING_TOOLS = ['rename', 'merge'];
const MOST_NAMED = 10;
/** With more moved files than this, a long note is not searched for their names. */
const MOST_SOUGHT = 20;
const SLICE_BYTES = 1 << 19;

/**
 * What the owner is told of a change that had to rewrite links, when the text of some notes was not in the index: those
 * that are not served, and those too large to index that name a moved file. The agent hears nothing, as they may be hidden.
 */
export async function unreadNotesWarning(
  { disk, catalogue }: { disk: Disk; catalogue: Pick<Catalogue, 'files' | 'unread'> },
  { agent, tool }: Origin,
  { steps }: Plan,
): Promise<{ path: string; message: string } | undefined> {
  const moves = netMoves(steps);
  if (moves.size === 0 && !REWRITING_TOOLS.includes(tool)) return undefined;
  const names = [...moves.keys()].map(linkKey).flatMap(spellings);
  const unread = catalogue.unread();
  for (const { path, size } of catalogue.files()) {
    if (size <= LIMITS.noteBytes || !isNote(path)) continue;
    const to = moves.get(path) ?? path;
    const sought = parentOf(to) === parentOf(path) ? names : [...names, './', ']('];
    if (moves.size === 0 || moves.size > MOST_SOUGHT || (await mayMention(disk, path, sought))) unread.push(to);
  }
  const [path] = unread;
  if (path === undefined) return undefined;
  const [[from, to] = []] = moves;
  const others = moves.size > 1 ? `, and ${moves.size - 1} more` : '';
  const what = from ? `moved ${JSON.stringify(from)} to ${JSON.stringify(to)}${others}` : `used ${tool}`;
  const listed = unread.slice(0, MOST_NAMED).map((one) => JSON.stringify(one));
  if (unread.length > MOST_NAMED) listed.push(`and ${unread.length - MOST_NAMED} more`);
  const message = `${JSON.stringify(agent)} ${what}. Links may now be broken in what could not be read, or is too large to index: ${listed.join(', ')}. Check them by hand.`;
  return { path: isNote(path) ? path : '', message };
}

/** As a wikilink and as a Markdown link would hold it. */
function spellings(name: string): string[] {
  return [name, name.replaceAll(' ', '%20'), encodeURIComponent(name.toWellFormed()).toLowerCase()];
}

async function mayMention(disk: Disk, path: string, names: readonly string[]): Promise<boolean> {
  const pacer = new Pacer();
  const bytes = await bytesOf(disk, path).catch(() => undefined);
  for (let at = 0; bytes && at < bytes.length; at += SLICE_BYTES) {
    const slice = bytes.toString('utf8', at, at + SLICE_BYTES + 12 * LIMITS.nameLength);
    const text = slice.normalize('NFC').toLowerCase();
    if (names.some((name) => text.includes(name))) return true;
    if (pacer.due()) await pacer.pause();
  }
  return bytes === undefined;
}

async function bytesOf(disk: Disk, path: string): Promise<Buffer | undefined> {
  const located = disk.locateExactly(path);
  const file = located && (await disk.readLocal(located, LIMITS.fileBytes));
  return typeof file === 'object' ? file.bytes : undefined;
}
