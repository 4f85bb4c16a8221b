import { kindOf, type Value } from './values';

/** An expression does not apply to one row's values. That row gets no value; the others are still answered. */
export class RowError extends Error {}

export function wrongType(wanted: string, value: Value): RowError {
  return new RowError(`expected ${wanted} but got a value of type ${kindOf(value)}`);
}
