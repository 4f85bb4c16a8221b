import { openGate } from '../support/gate';

const files = {
  'Kitchen.md': '---\naliases: [Galley]\n---\n## Timeline\nTiles ^tiles\n\n[[#Timeline]] [[#Budget]]\n',
  'Log.md':
    'See [[Kitchen#Timelne|when]] now\r\n[[Kitchen#^nope]] [[kitchen#timeline]] [[Kitchen#^tiles]]\r\n![[Kitchen.png]] [[Kitchn]] [[Galley]] [[Zebra]]',
  'Talk.md': 'The kitchen is small.\n`Kitchen` [[Kitchen]] https://a.test/Kitchen #kitchen kitchens\nOur Galley\n',
  'Private/Zebras.md': 'Kitchen [[Kitchen#Gone]]',
};
const { call } = openGate({ files, settings: { acl: { readPaths: ['**', '!Private'] } } });

test('a row gives the link as written, and its line', async () => {
  const { links } = await call('links', { path: 'Kitchen' });
  const [link, text] = ['[[Kitchen#Timelne|when]]', 'See [[Kitchen#Timelne|when]] now'];
  expect(links[0]).toMatchObject({ source: 'Log.md', target: 'Kitchen.md', line: 1, link, text });
});

test('links to missing notes, headings and blocks are unresolved, each with a likely visible target', async () => {
  const { links } = await call('links', { kind: 'unresolved' });
  expect(links.map((row) => [row.link, row.did_you_mean])).toEqual([
    ['[[#Budget]]', 'Kitchen'],
    ['[[Kitchen#Timelne|when]]', 'Kitchen#Timeline'],
    ['[[Kitchen#^nope]]', 'Kitchen#^tiles'],
    ['[[Kitchn]]', 'Kitchen'],
    ['[[Galley]]', 'Kitchen'],
    ['[[Zebra]]', undefined],
    ['![[Kitchen.png]]', undefined],
  ]);
});

test('the likely target of a link to a missing file is never the linking note', async () => {
  const trips = { '2023 Japan Trip.md': '[[Japan]] [[2023 Japan]]', 'Food of Japan and Korea.md': '[[Japan]]' };
  const { links } = await openGate({ files: trips }).call('links', { kind: 'unresolved' });
  expect(links.map((row) => [row.source, row.link, row.did_you_mean])).toEqual([
    ['2023 Japan Trip.md', '[[Japan]]', 'Food of Japan and Korea'],
    ['2023 Japan Trip.md', '[[2023 Japan]]', undefined],
    ['Food of Japan and Korea.md', '[[Japan]]', '2023 Japan Trip'],
  ]);
});

test('mentions are whole words of prose, by name or alias', async () => {
  const { links } = await call('links', { kind: 'mentions', path: 'Kitchen.md' });
  expect(links).toEqual([
    { source: 'Talk.md', line: 1, mention: 'kitchen', text: 'The kitchen is small.' },
    { source: 'Talk.md', line: 3, mention: 'Galley', text: 'Our Galley' },
  ]);
});

test('depth is refused where it means nothing', async () => {
  expect((await call('links', { kind: 'orphans', depth: 2 })).code).toBe('invalid_argument');
});
