import { runAtOnce } from '../../src/base/pace';

/** A function that works in steps, as one that gives its result. */
export function atOnce(inSteps) {
  return (...args) => runAtOnce(inSteps(...args));
}
