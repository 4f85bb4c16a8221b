import { invalidArgument } from '../base/errors';
import { runPaced, type Steps } from '../base/pace';
import { foldCase, stemOf } from '../base/paths';
import type { Staged } from '../changes/changes';
import type { Edits } from '../changes/edits';
import type { Followed, Redirection } from '../changes/redirection';
import { Anchors } from '../markdown/anchors';
import { quote, shorten } from '../markdown/choose';
import { bodyStartOf } from '../markdown/frontmatter';
import { splice } from '../markdown/lines';
import { addPiece, cutSection, uniteProperties } from '../markdown/move-text';
import { parseNoteInSteps } from '../markdown/parse';
import { isBoard } from '../markdown/sections';
import { naming, openMarkdown } from './change-tool';
import { firstFew, summaryOfLinks } from './many-notes';

const DRAWN_BY_PLUGIN = ['kanban-plugin', 'excalidraw-plugin'];

interface Transfer {
  from: string;
  to: string;
  if_revision?: string;
}

/** Adds the note at `from` to the one at `to`, and moves it to the trash. */
export async function mergeNotes(edits: Edits, { from, to, if_revision: revision }: Transfer): Promise<Staged> {
  const source = await openMarkdown(edits, from, revision, 'delete');
  const target = await openMarkdown(edits, to);
  const { bodyStart, properties, propertiesError } = await runPaced(parseNoteInSteps(source.text));
  if (DRAWN_BY_PLUGIN.some((name) => Object.hasOwn(properties, name)))
    throw invalidArgument(`${JSON.stringify(from)} is a board or drawing, and would turn the other note into one.`);
  if (isBoard(target.file.entry.note))
    throw invalidArgument(`${JSON.stringify(to)} is a board, which keeps only cards. Use append to add one.`);
  if (propertiesError !== undefined)
    throw invalidArgument(`Mend the properties of ${JSON.stringify(from)} first. ${propertiesError}.`);
  const body = source.text.slice(bodyStart);
  const before = await anchorsOf(source.text);
  const after = await anchorsOf(await withPiece(to, target.text, body));
  const shift = after.headings.length - before.headings.length;
  const follow = (old: string) => ({ leaves: true, ...respelled(old, before, after, shift) });
  const links = await edits.redirect({ source: from, target: to, merges: true, follow });

  const arriving = await links.rewrite(source.text, 'source', 'target');
  const joined = await naming(to, async () =>
    runPaced(addPiece(await links.rewrite(target.text, 'target'), arriving.slice(bodyStartOf(arriving)))),
  );
  const { text: united, dropped } = await naming(to, () => uniteProperties(joined, arriving));
  const { text, selfLinks } = await runPaced(withoutSelfEmbeds(united, links.inward));
  const merged = { path: to, revision: await edits.update(target.file, text), self_links: firstFew(selfLinks) };
  edits.remove(from, source.file.revision);
  if (dropped.length > 0) edits.shown(source.file);
  if (selfLinks.length > 0) edits.shown(target.file);
  const values = dropped.map(([name, value]) => ({ property: shorten(name), value: shorten(JSON.stringify(value)) }));
  return {
    ...merged,
    values_dropped: values.length > 0 ? values : undefined,
    ...(await repairOthers(links)),
  };
}

/** Finds the links to the whole of the note that they now stand in. An embed would repeat without end, so it becomes a link. */
function* withoutSelfEmbeds(text: string, targets: ReadonlySet<string>): Steps<{ text: string; selfLinks: object[] }> {
  const links = (yield* parseNoteInSteps(text)).links.filter(({ target, subpath }) => !subpath && targets.has(target));
  const marks = links
    .filter(({ start }) => text[start] === '!')
    .map(({ start }) => ({ start, end: start + 1, text: '' }));
  const selfLinks = links.map(({ line, start, end }) => ({
    line,
    link: shorten(text.slice(start, end).replace(/^!/, '')),
  }));
  return { text: splice(text, marks), selfLinks };
}

/** Moves a heading, with all that is under it, to the end of the note at `to`. That note is made unless `merge` is set. */
export async function moveSection(
  edits: Edits,
  { from, to, if_revision: revision, ...args }: Transfer & { heading: string; occurrence?: number; merge?: boolean },
): Promise<Staged> {
  const source = await openMarkdown(edits, from, revision);
  const target = args.merge || edits.openIfThere(to) ? await openMarkdown(edits, to) : undefined;
  const { text: start, ...templated } = target ? { text: target.text } : await edits.template(to);
  const { rest, piece, headings } = await naming(from, () =>
    runPaced(cutSection(source.text, args.heading, args.occurrence)),
  );
  const [before, staying] = [await anchorsOf(source.text), await anchorsOf(rest)];
  const arrived = await anchorsOf(await withPiece(to, start, piece));
  const becomesNote = !target && start === '' && foldCase(stemOf(to)) === foldCase(arrived.headings[0]?.text ?? '');
  const follow = (old: string): Followed => {
    const at = before.trail(old)?.at(-1);
    if (at === undefined) return { subpath: old, leaves: before.has(old) && !staying.has(old) };
    if (at < headings.start) return { subpath: old };
    if (at === headings.start && becomesNote) return { leaves: true, subpath: '' };
    if (at >= headings.end) return respelled(old, before, staying, headings.start - headings.end);
    return { leaves: true, ...respelled(old, before, arrived, arrived.headings.length - headings.end) };
  };
  const links = await edits.redirect({ source: from, target: to, follow });

  const text = await runPaced(
    addPiece(await links.rewrite(start, 'target'), await links.rewrite(piece, 'source', 'target')),
  );
  const remaining = await links.rewrite(rest, 'source');
  await edits.bulk.keepHiding(source.file, remaining);
  await edits.update(source.file, remaining);
  const moved = target
    ? { revision: await edits.update(target.file, text) }
    : { revision: await edits.create(to, text), created: true, ...templated };
  return { path: to, ...moved, ...(await repairOthers(links)) };
}

function withPiece(path: string, text: string, piece: string): Promise<string> {
  return naming(path, () => runPaced(addPiece(text, piece)));
}

async function anchorsOf(text: string): Promise<Anchors> {
  return runPaced(Anchors.inSteps({ note: await runPaced(parseNoteInSteps(text)) }));
}

async function repairOthers(links: Redirection): Promise<Staged> {
  const summary = summaryOfLinks(await links.repairOthers());
  const names = firstFew([...links.captured])
    ?.map(quote)
    .join(', ');
  const remedy = 'To keep them apart, undo and rename one of the two first.';
  const warning = names && `Links to ${names} now lead to an earlier heading of that name. ${remedy}`;
  return { ...summary, warning };
}

/** The subpath for a heading that stands `shift` places further on in `after`. */
function respelled(old: string, before: Anchors, after: Anchors, shift: number): Followed {
  const at = before.trail(old)?.at(-1);
  const subpath = at === undefined ? old : after.spell(at + shift, old);
  return subpath === undefined ? { subpath: old.split('#').findLast(Boolean) ?? old, isCaptured: true } : { subpath };
}
