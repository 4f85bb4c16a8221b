import { firstPassing } from '../../base/lists';
import { foldCase } from '../../base/paths';
import type { Entry } from '../../index/entry';
import { Column } from '../column';
import type { DataviewContext } from './context';
import { listedTags } from './fields';
import type { Source } from './syntax';
import type { Link } from './values';

type Test = (entry: Entry) => boolean;

/** The visible notes that FROM names, in path order. */
export async function notesFrom(source: Source | undefined, query: DataviewContext): Promise<readonly Entry[]> {
  const pages = await query.pages();
  if (!source) return pages;
  if (followsLinks(source)) await query.prepareLinks();
  const test = compileSource(source, query);
  const notes: Entry[] = [];
  await query.budget.each(pages, (entry) => test(entry) && notes.push(entry));
  return notes;
}

function followsLinks(source: Source): boolean {
  if (source.type === 'binary') return followsLinks(source.left) || followsLinks(source.right);
  return source.type === 'not' ? followsLinks(source.operand) : 'link' in source;
}

function compileSource(source: Source, query: DataviewContext): Test {
  switch (source.type) {
    case 'tag':
      return tagged(foldCase(source.tag.slice(1)), query);
    case 'path':
      return atPath(source.path, query);
    case 'incoming':
      return (entry) => query.graph.hasLink(entry, source.link);
    case 'outgoing':
      return linkedFrom(source.link, query);
    case 'not': {
      const operand = compileSource(source.operand, query);
      return (entry) => !operand(entry);
    }
    case 'binary': {
      const [left, right] = [compileSource(source.left, query), compileSource(source.right, query)];
      return source.operator === '&' ? (entry) => left(entry) && right(entry) : (entry) => left(entry) || right(entry);
    }
  }
}

function tagged(wanted: string, { budget }: DataviewContext): Test {
  const column = Column.of('folded tags', foldedTags);
  const below = `${wanted}/`;
  return (entry) => {
    const tags = column.get(entry);
    budget.spend(tags.length);
    return tags.some((tag) => tag === wanted || tag.startsWith(below));
  };
}

function foldedTags({ note }: Entry): readonly string[] {
  return [...new Set([...note.tags, ...listedTags(note)])].map(foldCase);
}

/** A folder if there is one of that name, and else a note. Spelling and case must be exact. */
function atPath(path: string, { files }: DataviewContext): Test {
  const folder = path === '' || path === '/' ? '' : `${path}/`;
  const inFolder: Test = (entry) => entry.path.startsWith(folder);
  const first = files[firstPassing(files, (entry) => entry.path >= folder)];
  return first && inFolder(first) ? inFolder : (entry) => entry.path === path || entry.path === `${path}.md`;
}

function linkedFrom(link: Link, { graph }: DataviewContext): Test {
  const source = graph.resolve(link);
  const targets = source && graph.linksOut(source);
  return ({ path }) => targets?.has(path) ?? false;
}
