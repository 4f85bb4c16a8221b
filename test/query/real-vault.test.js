import path from 'node:path';
import { parse } from 'yaml';
import { describeRealVaults, readFiles, realVault, writeFiles } from '../support/folders';
import { openGate } from '../support/gate';
import { note, pathsOf } from './support';

/** Expected rows are worked out here from the notes' text, with nothing from `src/`. */
describeRealVaults('the bases of kepano', () => {
  const now = new Date(2023, 10, 5, 12).getTime();
  let call, files, notes;

  /** Some of the bases ask for properties that no note of the vault has. */
  function namesNoProperty(warning) {
    const name = /^No note has the property "(.*?)"/.exec(warning)?.[1];
    return name !== undefined && !files.some(([file, text]) => file.endsWith('.md') && text.includes(`\n${name}:`));
  }

  beforeAll(() => {
    const root = realVault('kepano');
    // The vault has no product and no birthday for its date formulas to work on.
    writeFiles(root, {
      'References/Kettle.md': note({
        categories: ['[[Products]]'],
        acquired: '2022-11-01',
        price: 60,
        monthlyUses: 10,
      }),
      'References/Ida.md': note({ categories: ['[[People]]'], birthday: '1990-11-06' }),
    });
    files = Object.entries(readFiles(root)).filter(([file]) => !/(^|\/)\./.test(file));
    notes = files
      .filter(([file]) => file.endsWith('.md') && !file.startsWith('Templates/'))
      .map(([file, text]) => ({
        ...parse(/^---\n([^]*?)\n---/.exec(text)?.[1] ?? ''),
        file,
        text,
        name: path.basename(file, '.md'),
      }));
    ({ call } = openGate({ root, now: () => now }));
  });

  test('every view of all 30 evaluates', async () => {
    const bases = files.filter(([file]) => file.endsWith('.base'));
    expect(bases).toHaveLength(30);
    for (const [base, text] of bases) {
      for (const { name } of parse(text).views) {
        for (const self of [undefined, 'References/Kyoto.md']) {
          const { rows, message, warnings = [] } = await call('query', { base, view: name, this: self });
          const faults = warnings.filter((warning) => !warning.includes('invalid YAML') && !namesNoProperty(warning));
          expect({ base, name, rows, message, faults }).toEqual({ base, name, rows: expect.any(Array), faults: [] });
        }
      }
    }
  });

  const links = (key, name) => (each) => [each[key]].flat().includes(`[[${name}]]`);
  const of = (category) => notes.filter(links('categories', category));
  const ascending = (key) => (a, b) => a[key].localeCompare(b[key], 'en');
  const newest = (key) => (a, b) => (b[key] ?? '').localeCompare(a[key] ?? '');
  const dated = (each) => /^\d/.test(each.last ?? '');

  test.each([
    ['Books.base#Books', undefined, () => of('Books').sort(ascending('name'))],
    ['Books.base#Author', 'Kevin Kelly', () => of('Books').filter(links('author', 'Kevin Kelly'))],
    ['Clippings.base#Clippings', undefined, () => of('Clippings').sort(newest('created'))],
    ['Clippings.base#Author', 'Steph Ango', () => of('Clippings').filter(links('author', 'Steph Ango'))],
    ['Posts.base#All', undefined, () => of('Posts').sort(newest('published'))],
    ['People.base#All people', undefined, () => of('People').sort(ascending('name'))],
    ['Albums.base#Artist', 'Paul Chambers', () => of('Albums').filter(links('artist', 'Paul Chambers'))],
    ['Movies.base#Favorites', undefined, () => of('Movies').filter((each) => each.rating > 6)],
    ['Shows.base#Last seen', undefined, () => of('Shows').filter(dated)],
    ['Places.base#Location', 'Kyoto', () => of('Places').filter(links('loc', 'Kyoto'))],
    ['Trips.base#Location', 'Kyoto', () => of('Trips').filter(links('loc', 'Kyoto'))],
    ['Meetings.base#Person', 'Steph Ango', () => of('Meetings').filter(links('people', 'Steph Ango'))],
    ['Podcast episodes.base#Show', 'Well Made', () => of('Podcast episodes').filter(links('show', 'Well Made'))],
    ['Genre.base', 'Sci-fi', () => notes.filter(links('genre', 'Sci-fi')).sort(newest('last'))],
    ['Evergreen.base', undefined, () => notes.filter((each) => each.tags?.includes('0🌲'))],
    [
      'Ratings.base#Recent',
      undefined,
      () => notes.filter((each) => each.rating > 0 && dated(each) && each.last > '2023-09-06').sort(newest('last')),
    ],
    [
      'Backlinks.base',
      'Kevin Kelly',
      () => notes.filter((each) => each.text.includes('[[Kevin Kelly]]')).sort(newest('created')),
    ],
  ])('%s gives the rows that the notes call for', async (base, self, expected) => {
    const paths = expected().map(({ file }) => file);
    expect(paths.length).toBeGreaterThan(0);
    expect(pathsOf(await call('query', { base, this: self }))).toEqual(paths);
  });

  test('a daily note lists what happened on its day', async () => {
    const day = '2023-09-12';
    const expected = notes.filter(
      (each) => each.name !== day && [each.name, each.created, each.start, each.end].join().includes(day),
    );
    expect(pathsOf(await call('query', { base: `Daily/${day}.md` })).sort()).toEqual(expected.map(({ file }) => file));
  });

  test('columns hold the properties as written', async () => {
    const { rows } = await call('query', { base: 'Books.base' });
    const columns = ({ name, author, year, rating, topics, last }) => ({
      'file.name': name,
      author,
      year,
      rating,
      topics,
      last,
    });
    expect(rows).toMatchObject(of('Books').sort(ascending('name')).map(columns));
  });

  test('formulas follow links and count calendar time', async () => {
    const row = async (base, name) => (await call('query', { base })).rows.find((each) => each['file.name'] === name);
    expect(await row('Products.base', 'Kettle')).toMatchObject({ 'formula.Owned': 12, 'formula.perUse': '0.50' });
    expect(await row('People.base', 'Ida')).toMatchObject({ 'formula.Age': 32 });
    const parks = notes.find(({ name }) => name === 'Parks');
    expect(await row('Map.base', 'Fushimi Inari')).toMatchObject({ 'formula.Icon': parks.icon });
  });
});
