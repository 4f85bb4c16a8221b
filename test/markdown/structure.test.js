import fc from 'fast-check';
import MarkdownIt from 'markdown-it';
import { GateError } from '../../src/base/errors';
import { editProperties } from '../../src/markdown/properties-edit';
import { describeRealVaults, readFiles, realVault } from '../support/folders';
import {
  addPiece,
  appendText,
  cutSection,
  renameHeading,
  replaceBlock,
  replaceSection,
  replaceText,
} from '../support/markdown';

const RUNS = Number(process.env.STRUCTURE_RUNS ?? 1500);
const PROPERTIES = /^\uFEFF?---\r?\n(?:[^]*?\n)?---[ \t]*(?:\r?\n|$)/;
const parser = new MarkdownIt({ html: true }).disable('reference');

/** The blocks that hold text, by an unmodified CommonMark parser: what each is in, its text, and its first line. */
function blocksOf(text) {
  const open = [];
  const blocks = [];
  const body = text.replace(PROPERTIES, (head) => head.replace(/[^\n]/g, ''));
  let line;
  for (const token of parser.parse(body, {})) {
    line = token.map?.[0] ?? line;
    if (token.nesting === 1) open.push(token.tag);
    else if (token.nesting === -1) open.pop();
    else blocks.push({ within: [...open, token.type].join(' '), text: token.content.trim(), line });
  }
  return blocks;
}

/** A plain paragraph may gain plain lines, as in a log. One with an id, a footnote and a callout may not. */
function isKept(old, now) {
  if (old.within !== now.within) return false;
  if (old.text === now.text) return true;
  const isPlain = /^(?:[uo]l li )*p inline$/.test(old.within) && !/\^[\w-]+$|^\[[^\]]*\]:/.test(old.text);
  return isPlain && `\n${now.text}\n`.replace(/ +\n/g, '\n').includes(`\n${old.text}\n`.replace(/ +\n/g, '\n'));
}

/** The first of `blocks` that `text` no longer has, in that order. */
function firstLost(blocks, text) {
  const now = blocksOf(text);
  let at = 0;
  return blocks.find((old) => {
    while (at < now.length && !isKept(old, now[at])) at++;
    return at++ >= now.length;
  });
}

const content = fc
  .array(
    fc.constantFrom(
      ...[
        'New words',
        '---',
        '===',
        '- new item',
        '1. new step',
        '  indented',
        '    code',
        '> quoted',
        '> [!tip] New',
        '',
      ],
      ...['| n | w |\n| - | - |', '```\nnew\n```', '```', '###### New', 'New ^new-id', '[^new]: Note', '<div>', '<!--'],
    ),
    { minLength: 1, maxLength: 3 },
  )
  .map((lines) => lines.join('\n'));

/** Each edit gives the new text, and the blocks of the old one that it may change. */
const EDITS = {
  append: ({ text, added }) => [appendText(text, added)],
  prepend: ({ text, added }) => [appendText(text, added, { position: 'start' })],
  'append under a heading': ({ text, added, heading }) => [appendText(text, added, heading)],
  'prepend under a heading': ({ text, added, heading }) => [appendText(text, added, { ...heading, position: 'start' })],
  'add a heading': ({ text, added }) => [appendText(text, added, { heading: 'Fresh', createHeading: true })],
  merge: ({ text, added }) => [addPiece(text, added)],
  'set a property': ({ text, added }) => [editProperties(text, { set: { fresh: added } })],
  'replace a section': ({ text, added, heading, section }) => [
    replaceSection(text, heading.heading, added, heading.occurrence),
    section.slice(1),
  ],
  'cut a section': ({ text, heading, section, blocks }) => [
    cutSection(text, heading.heading, heading.occurrence).rest,
    [...section, ...blocks.filter((block) => /^\[[^\]]*\]:/.test(block.text))],
  ],
  'rename a heading': ({ text, heading, section }) => [
    renameHeading(text, heading.heading, 'Fresh', heading.occurrence).text,
    section.slice(0, 1),
  ],
  'replace a block': ({ text, added, blocks }) => {
    const block = blocks.find((one) => one.within === 'p inline' && / \^[\w-]+$/.test(one.text));
    return [replaceBlock(text, block?.text.split('^').at(-1) ?? 'none', added), [block]];
  },
  // Exact text may reshape the prose around it, but no heading and no block id.
  'replace text': ({ text, added, blocks, pick }) => {
    const block = blocks[pick % blocks.length] ?? { text: '' };
    const isAnchor = (one) => /^h\d/.test(one.within);
    return [replaceText(text, block.text, added), blocks.filter((one) => one === block || !isAnchor(one))];
  },
};

/** One top-level heading, as a tool names it, and the blocks of its section without the footnotes that close the note. */
function pickSection(blocks, pick) {
  const levelOf = ({ within }) => Number(/^h(\d)/.exec(within)?.[1] ?? Infinity);
  const headings = blocks.filter((block) => levelOf(block) < 7);
  const first = headings[pick % headings.length];
  if (!first) return { heading: { heading: 'None' }, section: [] };
  const start = blocks.indexOf(first);
  let end = blocks.findIndex((block, at) => at > start && levelOf(block) <= levelOf(first));
  if (end < 0) end = blocks.findLastIndex((block) => block.within !== 'p inline' || !/^\[\^.*\]:/.test(block.text)) + 1;
  const occurrence = headings.filter(({ text }) => text === first.text).indexOf(first) + 1;
  return { heading: { heading: first.text, occurrence }, section: blocks.slice(start, end) };
}

describeRealVaults('an edit of a real note', () => {
  test('leaves every block outside its target as it was, or is refused', () => {
    const vaults = process.env.STRUCTURE_RUNS ? ['help', 'kepano', 'developer-docs', 'hub'] : ['help', 'kepano'];
    const notes = vaults.map((name) =>
      Object.entries(readFiles(realVault(name))).filter(([file]) => file.endsWith('.md')),
    );
    const made = new Map();
    const edit = fc.constantFrom(...Object.keys(EDITS));
    const ending = fc.constantFrom('\n', '\n', '\r\n');
    const place = fc.noBias(fc.nat());
    const property = fc.property(place, place, edit, content, ending, (which, pick, name, added, lineBreak) => {
      const vault = notes[which % notes.length];
      const [file, saved] = vault[(which >> 2) % vault.length];
      // Few real notes have a block id, so one paragraph gets one.
      const text = saved.replace(/(?<=\n\n\w[^\n]*\.)(?=\n\n|\n?$)/, ' ^kept').replace(/\r?\n/g, lineBreak);
      const blocks = blocksOf(text);
      let edited, target;
      try {
        [edited, target = []] = EDITS[name]({ text, added, blocks, pick, ...pickSection(blocks, pick) });
      } catch (error) {
        if (error instanceof GateError) return;
        throw error;
      }
      made.set(name, (made.get(name) ?? 0) + 1);
      const outside = blocks.filter((block) => !target.includes(block));
      expect({ file, lost: firstLost(outside, edited) }).toEqual({ file, lost: undefined });
    });
    fc.assert(property, { numRuns: RUNS, endOnFailure: true });
    expect([...made.keys()].sort()).toEqual(Object.keys(EDITS).sort());
    expect([...made.values()].reduce((sum, count) => sum + count)).toBeGreaterThan(RUNS / 2);
  }, 600_000);
});
