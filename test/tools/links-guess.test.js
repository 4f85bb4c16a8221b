import { likelyTarget } from '../../src/tools/links-guess';
import { openGate } from '../support/gate';

test('the nearest heading of an outdated version is not given to later calls', async () => {
  const { gate, call } = openGate({ files: { 'a.md': '[[b#Install]]', 'b.md': '# Install one' } });
  const outdated = (await gate.reader()).get('b.md');
  await call('edit', { path: 'b.md', old_text: 'one', new_text: 'two' });
  const index = await gate.reader();
  const source = index.get('a.md');
  const guess = (to) => likelyTarget(index, { source, link: source.note.links[0], to });
  expect([await guess(outdated), await guess(index.get('b.md'))]).toEqual(['b#Install one', 'b#Install two']);
});
