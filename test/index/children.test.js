import fc from 'fast-check';
import { ancestorsOf } from '../../src/base/paths';
import { Tables } from '../../src/index/tables';
import { VisibleIndex } from '../../src/index/visible-index';
import { stretchesOf } from '../support/pauses';

afterEach(() => jest.restoreAllMocks());

async function indexOf(paths) {
  const tables = new Tables();
  const put = (path) => tables.put({ path, size: 0, mtime: 0, ctime: 0 });
  paths.forEach(put);
  const index = new VisibleIndex(tables, ({ path }) => !path.endsWith('.hidden'));
  await index.ready;
  return { tables, index, put };
}

test('the children of a folder are its visible files and the folders above them, in path order', async () => {
  const name = fc.constantFrom('a', 'a b', 'a!', 'a0', 'b');
  const path = fc
    .tuple(fc.array(name, { minLength: 1, maxLength: 4 }), fc.constantFrom('.png', '.hidden'))
    .map(([names, ending]) => names.join('/') + ending);
  const places = fc.tuple(fc.constantFrom('', 'a'), fc.constantFrom(1, 2, Infinity));
  await fc.assert(
    fc.asyncProperty(fc.uniqueArray(path, { maxLength: 40, size: 'max' }), places, async (paths, [folder, depth]) => {
      const start = folder && `${folder}/`;
      const all = paths.filter((each) => each.endsWith('.png')).flatMap((each) => [...ancestorsOf(each), each]);
      const below = all.filter((each) => each.startsWith(start) && each.slice(start.length).split('/').length <= depth);
      const { index } = await indexOf(paths);
      const expected = [...new Set(below)].sort().map((each) => ({ path: each, entry: index.get(each) }));
      expect(await index.children(folder, depth)).toEqual(expected);
    }),
  );
});

test('a long listing pauses, and shows the files as they were when it began', async () => {
  const paths = Array.from({ length: 3000 }, (_, at) => `f/${at}.png`).sort();
  const { tables, index, put } = await indexOf(paths);
  const stretches = await stretchesOf(async () => {
    const listing = index.children('', Infinity);
    tables.remove('f/999.png');
    put('f/999.hidden');
    put('a.png');
    expect((await listing).map(({ path }) => path)).toEqual(['f', ...paths]);
  });
  expect(stretches.length).toBeGreaterThan(10);
});
