import { scheduler } from '../../src/base/scheduler';
import { Pass } from '../../src/hiding/pass';
import { deny, prose, vaultOf } from './support';

const COUNT = 600;
const many = (folder) =>
  Object.fromEntries(Array.from({ length: COUNT }, (_, at) => [`${folder}/${at}.md`, prose(at, 20)]));

/** The most records that a pass sets between two chances to pause. */
function watchSteps() {
  const steps = { now: 0, most: 0 };
  const before = (owner, name, note) => {
    const original = owner[name];
    jest.spyOn(owner, name).mockImplementation(function (...args) {
      note();
      return original.apply(this, args);
    });
  };
  before(scheduler, 'isSpent', () => (steps.now = 0));
  before(Pass.prototype, 'set', () => (steps.most = Math.max(steps.most, ++steps.now)));
  return steps;
}

afterEach(() => jest.restoreAllMocks());

test('the records of a pass are not listed again for each file that arrives', async () => {
  const vault = await vaultOf({ 'a.md': 'a' }, {}).start();
  const listed = jest.spyOn(Pass.prototype, 'changed');
  await vault.after(() => vault.write(many('New')));
  expect(await vault.files()).toHaveLength(COUNT + 1);
  expect(listed.mock.calls.length).toBeLessThan(COUNT / 4);
});

test('a pass can pause while it holds a large folder, and while new rules are applied to those holds', async () => {
  const vault = await vaultOf({ 'a.md': 'a', ...many('Diary') }, { acl: deny('Diary') }).start();
  await vault.stop();
  vault.move('Diary', 'Days');
  const steps = watchSteps();
  await vault.start();
  vault.configure({ acl: deny('Diary', 'a.md') });
  expect(await vault.notices()).toMatchObject([{ to: 'Days', wholeFolder: true, paths: { length: COUNT } }]);
  expect(steps.most).toBeLessThan(COUNT / 2);
});
