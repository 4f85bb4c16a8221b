import { GateError } from '../../src/base/errors';

/** The GateError that `work` throws. */
export function refusal(work) {
  try {
    work();
  } catch (error) {
    if (error instanceof GateError) return error;
    throw error;
  }
  throw new Error('Nothing was refused.');
}
