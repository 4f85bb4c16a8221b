import { runPaced } from '../../src/base/pace';
import { contentOf } from '../../src/index/make-entry';
import { codeFinder } from '../../src/markdown/code';
import { NoteBuilder } from '../../src/markdown/parse';
import { openGate } from '../support/gate';
import { longestStretch } from '../support/pauses';

const COUNT = 1500;
const path = 'Long.canvas';
const card = (at) => ({
  id: `card-${at}`,
  type: 'text',
  text: `Card ${at}. [[A]] #old`,
  x: at,
  y: 77,
  width: 1,
  height: 1,
});
const canvas = JSON.stringify({ nodes: Array.from({ length: COUNT }, (_, at) => card(at)), edges: [] }, null, 1);

afterEach(() => jest.restoreAllMocks());

/** Is called whenever a card is parsed, searched, written as JSON, or has one of its numbers checked. */
function workOnCards() {
  const work = jest.fn();
  const watch = (owner, name, counts) => {
    const original = owner[name];
    jest.spyOn(owner, name).mockImplementation(function (first, ...others) {
      if (counts(first)) work();
      return original.call(this, first, ...others);
    });
  };
  watch(NoteBuilder.prototype, 'addMarkdown', () => true);
  watch(RegExp.prototype, 'test', (text) => /^Card \d+\. /.exec(text));
  watch(JSON, 'stringify', (value) => value?.type === 'text');
  watch(Number, 'isFinite', (value) => value === 77);
  return work;
}

test.each([
  ['read', { path }],
  ['edit', { path, old_text: 'Card 7.', new_text: 'Seven' }],
  ['append', { path, content: 'More', edge_from: 'card-3' }],
  ['move', { from: 'A.md', to: 'B.md' }],
  ['rename', { kind: 'tag', from: 'old', to: 'fresh' }],
  ['undo', { change: 'c1' }],
])('%s pauses among the cards of a long canvas', async (tool, args) => {
  const { call } = openGate({ files: { [path]: canvas, 'A.md': '' } });
  await call('edit', { path, old_text: 'Card 1.', new_text: 'One' });
  await call('edit', { path, old_text: 'Card 2.', new_text: 'Two' });
  const work = async () => {
    expect(await call(tool, args)).not.toHaveProperty('code');
    expect(await call('links', { path, kind: 'outgoing' })).toMatchObject({ total: COUNT });
  };
  expect(await longestStretch(work, workOnCards())).toBeLessThan(COUNT);
});

test('a long canvas is parsed again only when its content has changed', () => {
  const known = contentOf({ path, bytes: Buffer.from(canvas) });
  expect(contentOf({ path, bytes: Buffer.from(canvas) }, known)).toBe(known);
  expect(contentOf({ path, bytes: Buffer.from(canvas.replace('#old', '#new')) }, known).note.tags).toContain('new');
});

test('the same bytes are a canvas under one name and a note under another', () => {
  const bytes = Buffer.from(canvas);
  const starts = [path, 'Long.md', path].map((name) => contentOf({ path: name, bytes }).text[0]);
  expect(starts).toEqual(['#', '{', '#']);
});

test('the search for code pauses among the cards of a long canvas', async () => {
  const find = codeFinder([{ id: 'dataview', settings: () => ({}) }]);
  const work = async () => expect(await runPaced(find(path, canvas.replace('Card 9.', '`$= run()`')))).not.toEqual([]);
  expect(await longestStretch(work, jest.spyOn(Object, 'entries'))).toBeLessThan(COUNT);
});
