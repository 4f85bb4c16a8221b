import fc from 'fast-check';
import { runAtOnce } from '../../src/base/pace';
import { Tables } from '../../src/index/tables';
import { VisibleIndex } from '../../src/index/visible-index';

const path = fc.constantFrom('a.md', 'b.md', 'x/a.md', 'x/B.md', 'y/a.md', 'y/c.md');
const text = fc.array(fc.constantFrom('[[a]]', '[[b]]', '[[x/a]]', '[[../a]]', '[[c]]', '[[#h]]', 'hidden'), {
  maxLength: 4,
});
const step = fc.record({ path, text: fc.option(text, { freq: 4 }), asks: fc.boolean() });

function emptyIndex() {
  const tables = new Tables();
  const index = new VisibleIndex(tables, (entry) => !entry.text.includes('hidden'));
  const write = (path, text) => tables.put({ path, bytes: Buffer.from(text), size: text.length, mtime: 0, ctime: 0 });
  return { tables, index, write };
}

test('remembered links always equal those worked out afresh, as files come, change, hide and go', () => {
  fc.assert(
    fc.property(fc.array(step, { minLength: 10, maxLength: 40 }), (steps) => {
      const { tables, index } = emptyIndex();
      steps.forEach(({ path, text, asks }, mtime) => {
        const bytes = Buffer.from(text?.join(' ') ?? '');
        if (text) tables.put({ path, bytes, size: bytes.length, mtime, ctime: 0 });
        else tables.remove(path);
        const isCurrent = (entry) => !entry || index.get(entry.path) === entry;
        for (const file of asks ? index.files() : []) {
          const targets = file.note.links.map(({ target }) => index.resolve(target, file.path)?.path);
          const sources = new Set(index.backlinks(file.path).map(({ source }) => source.path));
          expect(index.targetsOf(file).map((entry) => entry?.path)).toEqual(targets);
          expect(index.sourcesOf(file).map((entry) => entry.path)).toEqual([...sources]);
          expect([...index.targetsOf(file), ...index.sourcesOf(file)].every(isCurrent)).toBe(true);
        }
      });
    }),
  );
});

test('many links are resolved in steps, and a file that arrives between two of them is not missed for good', () => {
  const { index, write } = emptyIndex();
  write('a.md', '[[b]]\n'.repeat(1000));
  const steps = index.targetsInSteps(index.get('a.md'));
  expect(steps.next().done).toBe(false);
  write('b.md', '');
  runAtOnce(steps);
  expect(new Set(index.targetsOf(index.get('a.md')))).toEqual(new Set([index.get('b.md')]));
});

test('a remembered answer lasts until what it depends on changes', () => {
  const { index, write } = emptyIndex();
  let count = 0;
  const afterWriting = (path, text) => {
    write(path, text);
    count++;
    return ['files', 'names'].map((dependsOn) => index.remembered('key', () => count, dependsOn));
  };
  expect(afterWriting('a.md', 'one')).toEqual([1, 1]);
  expect(afterWriting('a.md', 'two')).toEqual([2, 1]);
  expect(afterWriting('b.md', 'hidden')).toEqual([2, 1]);
  expect(afterWriting('a.md', '---\naliases: [c]\n---\n')).toEqual([4, 4]);
  expect(afterWriting('a.md', 'hidden')).toEqual([5, 5]);
});

test('a note with very many links leaves none behind when it changes or goes', () => {
  const { tables, index, write } = emptyIndex();
  const counts = () =>
    ['b.md', 'c.md'].map((path) => [index.backlinks(path).length, index.sourcesOf(index.get(path)).length].join());
  write('b.md', '');
  write('c.md', '');
  write('a.md', '[[b]] [[B.md]]\n'.repeat(1000));
  expect(counts()).toEqual(['2000,1', '0,0']);
  write('a.md', '[[c]]\n'.repeat(3000));
  expect(counts()).toEqual(['0,0', '3000,1']);
  tables.remove('a.md');
  expect(counts()).toEqual(['0,0', '0,0']);
});
