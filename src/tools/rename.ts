import * as z from 'zod';
import { invalidArgument } from '../base/errors';
import { runPaced } from '../base/pace';
import { extensionOf, foldCase, isNote } from '../base/paths';
import { toNfc } from '../base/unicode';
import type { Rewrite } from '../changes/bulk';
import type { Staged } from '../changes/changes';
import type { Edits } from '../changes/edits';
import type { Entry } from '../index/entry';
import { holdsBase } from '../markdown/bases';
import { quote } from '../markdown/choose';
import { renameBlock, renameHeading, renameProperty, renameTag } from '../markdown/rename';
import { isTagName, isTagWithin } from '../markdown/tags';
import { occurrenceArgument, refuseArguments, shortText } from './arguments';
import { changeArguments, defineChange, naming, openMarkdown } from './change-tool';
import { filesForBulk, isUnindexed, summaryOf, summaryOfLinks } from './many-notes';

const input = z.object({
  kind: z.enum(['tag', 'property', 'heading', 'block']),
  from: shortText,
  to: shortText,
  path: z.string().optional().describe('The note. For a tag or property also a folder; default: all'),
  occurrence: occurrenceArgument,
  ...changeArguments,
});

type RenameArguments = z.output<typeof input>;

interface Renaming {
  /** Whether the index says that a note has the old name. */
  isIn: (entry: Entry) => boolean;
  rewrite: Rewrite;
}

export const rename = defineChange({
  name: 'rename',
  description: 'Rename a tag (nested ones too, never in code), property, heading or block id. Links and bases follow.',
  scopes: ['write:notes'],
  tier: ({ kind, path }) => ((kind === 'tag' || kind === 'property') && !namesOneFile(path) ? 'bulk' : undefined),
  keepsLinks: true,
  showsSample: true,
  input,
  async stage(edits, args) {
    if (args.kind !== 'heading') refuseArguments(args, ['occurrence'], 'goes with kind "heading".');
    if (args.from === args.to) throw invalidArgument('from and to are the same.');
    if (args.kind === 'heading' || args.kind === 'block') return renameAnchor(edits, args);
    const renaming = args.kind === 'tag' ? ofTag(args) : ofProperty(args);
    const path = await edits.fileOrFolderPath(args.path ?? '');
    return namesOneFile(path) ? renameInOne(edits, args, renaming) : renameInMany(edits, args, renaming);
  },
});

function namesOneFile(path: unknown): boolean {
  return (
    typeof path === 'string' && (isNote(path) || extensionOf(path) === 'base' || /^@[^/]+(?:\/[\dQW-]+)?$/.test(path))
  );
}

function ofTag(args: RenameArguments): Renaming {
  const [from = '', to = ''] = [args.from, args.to].map((written) => {
    const tag = toNfc(written.trim()).replace(/^#|\/$/g, '');
    if (isTagName(tag) && !tag.split('/').includes('')) return tag;
    throw invalidArgument(`${quote(written)} is not a tag. Use letters, digits, _, - and /, and not only digits.`);
  });
  return {
    isIn: ({ note }) => note.tags.some((tag) => isTagWithin(tag, from)),
    rewrite: (text, path) => runPaced(renameTag(path, text, from, to)),
  };
}

function ofProperty(args: RenameArguments): Renaming {
  const [from, to] = [args.from, toNfc(args.to.trim())];
  if (to === '' || /[\r\n]/.test(to)) throw invalidArgument('The name of a property is one line of text.');
  const folded = foldCase(from);
  return {
    isIn: ({ note }) => Object.keys(note.properties).some((name) => foldCase(name) === folded),
    rewrite: (text, path) => runPaced(renameProperty(path, text, from, to)),
  };
}

async function renameInOne(edits: Edits, args: RenameArguments, { rewrite }: Renaming): Promise<Staged> {
  const file = edits.open(edits.filePath(args.path ?? ''), args.if_revision);
  const { path } = file;
  const before = await file.readText();
  const text = await naming(path, () => rewrite(before, path));
  if (text === before) throw nowhere(args);
  await edits.bulk.keepHiding(file, text);
  return { path, revision: await edits.update(file, text), ...summaryOf({ changed: [path], left: [] }) };
}

async function renameInMany(edits: Edits, args: RenameArguments, { isIn, rewrite }: Renaming): Promise<Staged> {
  refuseArguments(args, ['if_revision'], 'goes with the path of one note.');
  const likely = (await filesForBulk(edits, args.path)).filter(
    (file) => isIn(file) || holdsBase(file) || isUnindexed(file) || hasBrokenProperties(file),
  );
  const rewritten = await edits.bulk.rewrite(likely, rewrite);
  if (rewritten.changed.length + rewritten.left.length === 0) throw nowhere(args);
  return summaryOf(rewritten);
}

function hasBrokenProperties({ path, note }: Entry): boolean {
  return note.propertiesError !== undefined && extensionOf(path) === 'md';
}

function nowhere({ kind, from, path }: RenameArguments): Error {
  const where = path ? `in ${JSON.stringify(path)}` : 'in the vault';
  return invalidArgument(`Nothing ${where} has the ${kind} ${quote(from)}. facets lists those in use.`);
}

async function renameAnchor(edits: Edits, args: RenameArguments): Promise<Staged> {
  const { kind, from, to, occurrence } = args;
  if (args.path === undefined) throw invalidArgument(`The argument path is required: the note that has the ${kind}.`);
  const { file, text } = await openMarkdown(edits, edits.filePath(args.path), args.if_revision);
  const { path } = file;
  const renamed = await naming(path, () =>
    runPaced(kind === 'heading' ? renameHeading(text, from, to, occurrence) : renameBlock(text, from, to)),
  );
  const links = await edits.redirect({ source: path, follow: (old) => ({ subpath: renamed.subpathFor(old) }) });
  const result = await links.rewrite(renamed.text, 'source');
  await edits.bulk.keepHiding(file, result);
  const revision = await edits.update(file, result);
  return { path, revision, ...summaryOfLinks(await links.repairOthers()) };
}
