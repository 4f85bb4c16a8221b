import { MissingScope } from '../policy/rights';

/** To a caller that lacks the read scope, AFI and MCP's lists show an empty vault. Any other refusal stands. */
export async function orWithoutScope<Result>(work: Promise<Result>, empty: () => Result): Promise<Result> {
  try {
    return await work;
  } catch (error) {
    if (error instanceof MissingScope) return empty();
    throw error;
  }
}
