import { setImmediate } from 'node:timers';
import { Pacer } from '../../src/base/pace';
import { scheduler } from '../../src/base/scheduler';

let clock = 0;

beforeEach(async () => {
  await new Promise((done) => setImmediate(() => setImmediate(done)));
  jest.spyOn(performance, 'now').mockImplementation(() => clock);
});
afterEach(() => jest.restoreAllMocks());

/** A call that works for `ms` on the test's own clock, a millisecond at a time. Gives the time at which it ends. */
async function call(agent, ms) {
  await scheduler.begin(agent);
  const pacer = new Pacer();
  for (let done = 0; done < ms; done++) {
    if (pacer.due()) await pacer.pause();
    clock++;
  }
  return clock;
}

test('sixty calls at once take no more of a turn than one', async () => {
  let [longest, last, running] = [0, clock, true];
  const watch = () => {
    [longest, last] = [Math.max(longest, clock - last), clock];
    if (running) setImmediate(watch);
  };
  setImmediate(watch);
  await Promise.all(Array.from({ length: 60 }, () => call('busy', 20)));
  running = false;
  expect(longest).toBeGreaterThan(0);
  expect(longest).toBeLessThanOrEqual(8);
});

test("a small call passes an agent's large ones, which end one after another", async () => {
  const large = [call('busy', 200), call('busy', 200)];
  const began = await call('other', 40);
  const [small, first, second] = await Promise.all([call('busy', 2), ...large]);
  expect(small - began).toBeLessThan(30);
  expect(second - first).toBeGreaterThan(150);
});

test('an agent with one call gets as much as an agent with twenty', async () => {
  const began = clock;
  const many = Array.from({ length: 20 }, () => call('busy', 100));
  expect((await call('other', 100)) - began).toBeLessThan(230);
  await Promise.all(many);
});

test('work that can wait does so while calls keep coming, but not for ever', async () => {
  await call('busy', 1);
  let isOver = false;
  const lull = scheduler.lull(1000).then(() => (isOver = true));
  for (let calls = 0; calls < 15; calls++) await call('busy', 50);
  expect(isOver).toBe(false);
  for (let calls = 0; calls < 10; calls++) await call('busy', 50);
  await lull;
});

test('a long change is no lull', async () => {
  let isOver = false;
  let lull;
  await scheduler.during(async () => {
    clock += 500;
    lull = scheduler.lull(1000).then(() => (isOver = true));
    await new Promise((done) => setImmediate(done));
    expect(isOver).toBe(false);
  });
  clock += 200;
  await lull;
});
