import fc from 'fast-check';
import { decode, encodeInSteps, LONG_BYTES } from '../../src/base/bytes';
import { Ranking } from '../../src/base/ranking';
import { toNfc, toNfcInSteps } from '../../src/base/unicode';
import { afiSearch } from '../../src/tools/afi/search';
import { listResources } from '../../src/tools/mcp/resources';
import { atOnce } from '../support/at-once';
import { openGate } from '../support/gate';
import { longestStretch, stretchesOf } from '../support/pauses';

const COUNT = 3000;

afterEach(() => jest.restoreAllMocks());

async function gateWith(files) {
  const gate = openGate({ files });
  await gate.call('search', { query: 'ready' });
  return gate;
}

/** Is called for each call of a method of strings that `counts`. */
function callsOf(method, counts) {
  const [original, calls] = [String.prototype[method], jest.fn()];
  jest.spyOn(String.prototype, method).mockImplementation(function (...args) {
    for (let left = Number(counts(this, ...args)); left > 0; left--) calls();
    return original.apply(this, args);
  });
  return calls;
}

test('a list by size is sorted with pauses, and equal sizes keep path order', async () => {
  const { call } = await gateWith(
    Object.fromEntries(Array.from({ length: COUNT }, (_, at) => [`${at}.txt`, at % 1000 === 7 ? 'xx' : 'x'])),
  );
  const steps = jest.spyOn(Ranking.prototype, 'step');
  const work = async () => {
    const { entries } = await call('list', { sort: 'size', limit: 5 });
    expect(entries.map(({ path }) => path)).toEqual(['1007.txt', '2007.txt', '7.txt', '0.txt', '1.txt']);
  };
  expect(await longestStretch(work, steps)).toBeLessThan(COUNT / 2);
  expect(steps.mock.calls.length).toBeGreaterThanOrEqual(COUNT);
});

test.each([
  ['links', { path: 'A.md', kind: 'outgoing' }, { links: [{}, { did_you_mean: 'Long#Part 9' }] }],
  ['links', { path: 'Long.md' }, { total: 2 }],
  ['rename', { kind: 'heading', path: 'Long.md', from: 'Part 7', to: 'Seven', dry_run: true }, { dry_run: true }],
])('%s %j pauses among the headings of a long note', async (tool, args, reply) => {
  const long = Array.from({ length: COUNT }, (_, at) => `# Part ${at}\n${'text '.repeat(5)}\n`).join('');
  const { call } = await gateWith({
    'Long.md': long,
    'A.md': tool === 'links' ? '[[Long#Part 8]] [[Long#Pard 9]]' : '',
  });
  const work = async () => expect(await call(tool, args)).toMatchObject(reply);
  const keys = callsOf('replace', (text, _, replacement) => replacement === ' ' && text.startsWith('Part '));
  expect(await longestStretch(work, keys)).toBeLessThan(COUNT / 2);
});

test('an AFI search normalises a long note with pauses', async () => {
  const { gate } = await gateWith({ 'Long.md': `${`${'Cafe\u0301 '.repeat(20)}\n`.repeat(COUNT)}The\u0301` });
  const work = async () => {
    const { matches } = await gate.dispatch(gate.localCaller('helper'), afiSearch, { query: 'Thé' });
    expect(matches).toEqual([{ path: '/Long.md', line: COUNT + 1, column: 1, text: 'Thé' }]);
  };
  const lines = callsOf('normalize', (text) => text.split('\n').length - 1);
  expect(await longestStretch(work, lines)).toBeLessThan(COUNT / 2);
});

test('a text is normalised in steps as it is at once', () => {
  const part = fc.constantFrom('\n', 'e', '\u0301', '\u0316'.repeat(40), '漢'.repeat(100), 'x'.repeat(65_530));
  fc.assert(
    fc.property(
      fc.array(part, { maxLength: 12 }),
      (parts) => atOnce(toNfcInSteps)(parts.join('')) === toNfc(parts.join('')),
    ),
  );
});

test('a page of resources is made with pauses', async () => {
  const { gate } = await gateWith(Object.fromEntries(Array.from({ length: 1000 }, (_, at) => [`${at}.txt`, ''])));
  const work = async () =>
    expect((await gate.dispatch(gate.localCaller('helper'), listResources, {})).resources).toHaveLength(1000);
  const uris = callsOf('split', (text) => text.endsWith('.txt'));
  expect(await longestStretch(work, uris)).toBeLessThan(500);
});

test('a long text is turned into bytes with pauses', async () => {
  const { call } = await gateWith({});
  const work = async () =>
    expect(await call('write', { path: 'a.txt', content: 'é'.repeat(2 ** 20) })).toHaveProperty('revision');
  const checked = callsOf('isWellFormed', (text) => (text.startsWith('é') ? text.length / LONG_BYTES : 0));
  const stretches = await stretchesOf(work, checked);
  expect(stretches.filter((pieces) => pieces === 1).length).toBeGreaterThanOrEqual(2 ** 20 / LONG_BYTES);
});

test('a text gives the same bytes in steps as at once, wherever a piece ends', () => {
  const part = fc.constantFrom('é', '😀', '\ud83d', '\ude00', 'x'.repeat(LONG_BYTES - 1));
  fc.assert(
    fc.property(fc.array(part, { maxLength: 10 }), (parts) => {
      const [bytes, expected] = [atOnce(encodeInSteps)(parts.join('')), Buffer.from(parts.join(''))];
      return bytes.equals(expected) && decode(bytes) === expected.toString();
    }),
  );
});

test('the files in the top folders are counted with pauses', async () => {
  const { call } = await gateWith(Object.fromEntries(Array.from({ length: 1000 }, (_, at) => [`f/${at}.txt`, ''])));
  const work = async () => expect((await call('vault_info')).folders).toEqual([{ name: 'f', count: 1000 }]);
  const looks = callsOf('indexOf', (text, wanted) => wanted === '/' && text.endsWith('.txt'));
  expect(await longestStretch(work, looks)).toBeLessThan(500);
});
