import { GateError } from '../base/errors';

/** To a caller that lacks the read scope, AFI and MCP's lists show an empty vault. Any other refusal stands. */
export async function orWithoutScope<Result>(work: Promise<Result>, empty: () => Result): Promise<Result> {
  try {
    return await work;
  } catch (error) {
    const refused = error instanceof GateError && error.code === 'forbidden';
    if (refused && error.message.startsWith('missing required scope')) return empty();
    throw error;
  }
}
