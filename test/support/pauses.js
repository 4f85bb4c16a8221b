import { scheduler } from '../../src/base/scheduler';

/** Runs `work` with a pause wherever one is allowed. Gives the number of calls of `spy` in each stretch between them. */
export async function stretchesOf(work, spy = jest.fn()) {
  const ends = [];
  jest.spyOn(scheduler, 'isSpent').mockReturnValue(true);
  jest.spyOn(scheduler, 'wait').mockImplementation(async () => void ends.push(spy.mock.calls.length));
  await work();
  return [...ends, spy.mock.calls.length].map((end, at) => end - (ends[at - 1] ?? 0));
}

/** The most calls of `spy` between two pauses of `work`. */
export async function longestStretch(work, spy) {
  return (await stretchesOf(work, spy)).reduce((most, calls) => Math.max(most, calls));
}
