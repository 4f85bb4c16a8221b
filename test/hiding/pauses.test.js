import { scheduler } from '../../src/base/scheduler';
import { Pass } from '../../src/hiding/pass';
import { SharedMap } from '../../src/state/shared-map';
import { deny, prose, vaultOf } from './support';

const COUNT = 600;
const many = (folder) =>
  Object.fromEntries(Array.from({ length: COUNT }, (_, at) => [`${folder}/${at}.md`, prose(at, 20)]));

/** The most records that are set between two chances to pause. */
function watchSteps(owner = Pass.prototype) {
  const steps = { now: 0, most: 0 };
  const before = (object, name, note) => {
    const original = object[name];
    jest.spyOn(object, name).mockImplementation(function (...args) {
      note();
      return original.apply(this, args);
    });
  };
  before(scheduler, 'isSpent', () => (steps.now = 0));
  before(owner, 'set', () => (steps.most = Math.max(steps.most, ++steps.now)));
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

test('a pass can pause while it stores its verdicts, and no call in a pause finds a file that is to be held', async () => {
  const vault = await vaultOf({ 'a.md': 'a', ...many('Diary') }, { acl: deny('Diary') }).start();
  const steps = watchSteps(SharedMap.prototype);
  const calls = [];
  const { set } = SharedMap.prototype;
  const counted = set.getMockImplementation();
  set.mockImplementation(function (key, value) {
    if (/^Days\/\d*00\.md$/.test(key))
      calls.push(
        Promise.resolve().then(() => Promise.all([vault.reads(key), vault.reads('Days/99.md'), vault.files()])),
      );
    return counted.call(this, key, value);
  });
  scheduler.isSpent.mockImplementation(() => ((steps.now = 0), true));
  await vault.after(() => vault.move('Diary', 'Days'));
  expect(await Promise.all(calls)).toEqual(Array(5).fill([false, false, ['a.md']]));
  expect(steps.most).toBeLessThan(COUNT / 2);
});
