import { BlockState } from '../../src/markdown/block-state';
import { carriesTag } from '../../src/markdown/hidden-tags';
import { EMPTY_NOTE } from '../../src/markdown/parse';
import { openGate } from '../support/gate';
import { longestStretch } from '../support/pauses';

const COUNT = 6000;
const IN_CODE = '```\n#private\n```\n\n';
const PROSE = `#old\n\n${'A paragraph of some length, with a # in it.\n\n'.repeat(COUNT)}`;

const canvasOf = (texts) =>
  JSON.stringify({
    nodes: texts.map((text, at) => ({ id: `${at}`, type: 'text', text, x: 0, y: 0, width: 1, height: 1 })),
  });
const cards = PROSE.split('\n\n');

async function gateWith(files) {
  const gate = openGate({ files: { 'Short.md': '' }, settings: { acl: { hideTags: ['private'] } } });
  await gate.call('list');
  for (const [path, content] of Object.entries(files))
    expect(await gate.call('write', { path, content })).not.toHaveProperty('code');
  return gate;
}

afterEach(() => jest.restoreAllMocks());

test('after a restart, looking for a hidden tag in a remembered long note pauses', async () => {
  const settings = { acl: { hideTags: ['private'] } };
  const { root, stateDir, call, gate } = openGate({ files: { 'Long.md': IN_CODE + PROSE }, settings });
  await call('list');
  await gate.close();
  const work = async () =>
    expect(await openGate({ root, stateDir, settings }).call('list')).toMatchObject({ total: 1 });
  expect(await longestStretch(work, jest.spyOn(BlockState.prototype, 'push'))).toBeLessThan(COUNT);
});

test('long texts that share a note are judged apart', () => {
  const tags = [PROSE, `${PROSE}#private`].map((text) => carriesTag(text, EMPTY_NOTE, ['private']));
  expect(tags).toEqual([undefined, 'private']);
});

test.each([
  ['Long.md', IN_CODE + PROSE],
  ['Long.canvas', canvasOf([IN_CODE, ...cards])],
])('looking for a hidden tag outside the code of %s pauses', async (path, text) => {
  const { call } = await gateWith({ [path]: text });
  await call('list');
  const work = async () => {
    expect(await call('rename', { kind: 'tag', from: 'old', to: 'fresh' })).not.toHaveProperty('code');
    expect(await call('search', { query: 'tag:fresh' })).toMatchObject({ matches: [{ path }] });
  };
  expect(await longestStretch(work, jest.spyOn(BlockState.prototype, 'push'))).toBeLessThan(COUNT);
});

test.each([
  ['Long.md', `${IN_CODE + PROSE}(#private)`],
  ['Long.canvas', canvasOf([...cards, '---\ntag: private\n---\n'])],
])('a doubtful tag at the end of %s hides it', async (path, text) => {
  const { call } = await gateWith({ [path]: text });
  expect(await call('read', { path })).toMatchObject({ code: 'not_found' });
  expect(await call('list')).toMatchObject({ total: 1 });
});
