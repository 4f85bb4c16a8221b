import { Fault } from '../fault';
import { finite, type Value } from '../values';
import { optionalNumber, type Definitions } from './signature';

export const NUMBER_FUNCTIONS: Definitions<number> = {
  abs: [0, 0, (value) => Math.abs(value)],
  ceil: [0, 0, (value) => Math.ceil(value)],
  floor: [0, 0, (value) => Math.floor(value)],
  round: [0, 1, (value, [digits]) => round(value, 10 ** places(digits))],
  toFixed: [0, 1, (value, [digits]) => value.toFixed(places(digits))],
};

function round(value: number, factor: number): number {
  return finite(Math.round(value * factor) / factor) ?? value;
}

function places(digits: Value | undefined): number {
  const count = Math.trunc(optionalNumber(digits) ?? 0);
  if (count < 0 || count > 100) throw new Fault('the number of decimal places must be from 0 to 100');
  return count;
}
