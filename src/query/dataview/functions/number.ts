import { COST } from '../../budget';
import type { DataviewContext } from '../context';
import { NUMBER } from '../literals';
import { define, FIRST, form, ONLY_FIRST, type Definition, type Definitions } from './signature';

const FIRST_NUMBER = new RegExp(NUMBER.source);
const currencies = new WeakMap<DataviewContext, Map<string, Intl.NumberFormat>>();

export const NUMBER_FUNCTIONS: Definitions = {
  number: define([form(['number'], ([number]) => number), form(['string'], ([text]) => numberIn(text))], FIRST),
  trunc: rounding(Math.trunc),
  floor: rounding(Math.floor),
  ceil: rounding(Math.ceil),
  round: define(
    [
      form(['number'], ([number]) => Math.round(number)),
      form(['number', 'null'], ([number]) => Math.round(number)),
      form(['number', 'number'], ([number, digits]) =>
        digits > 0 ? Number(number.toFixed(digits)) : Math.round(number),
      ),
    ],
    ONLY_FIRST,
  ),
  currencyformat: define(
    [
      form(['number'], ([amount], query) => money(amount, 'USD', query)),
      form(['number', 'string'], ([amount, currency], query) => money(amount, currency, query)),
    ],
    ONLY_FIRST,
  ),
  hash: define(
    [
      form(['string', 'number'], ([seed, variant]) => cyrb53(seed, variant)),
      form(['string', 'string'], ([seed, text]) => cyrb53(seed + text, 0)),
      form(['string', 'string', 'number'], ([seed, text, variant]) => cyrb53(seed + text, variant)),
    ],
    { nullable: [] },
  ),
};

function rounding(round: (number: number) => number): Definition {
  return define([form(['number'], ([number]) => round(number))], FIRST);
}

function numberIn(text: string): number | null {
  const written = FIRST_NUMBER.exec(text)?.[0];
  return written === undefined ? null : Number(written);
}

function money(amount: number, currency: string, query: DataviewContext): string {
  const formats = currencies.get(query) ?? new Map<string, Intl.NumberFormat>();
  query.budget.spend(formats.has(currency) ? COST.date : COST.regex);
  const format = formats.get(currency) ?? new Intl.NumberFormat(undefined, { style: 'currency', currency });
  currencies.set(query, formats.set(currency, format));
  return format.format(amount);
}

/** The public-domain hash of that name, which Dataview uses, so that `SORT hash(…)` gives the owner's order. */
function cyrb53(text: string, seed: number): number {
  let [low, high] = [0xdeadbeef ^ seed, 0x41c6ce57 ^ seed];
  for (let at = 0; at < text.length; at++) {
    low = Math.imul(low ^ text.charCodeAt(at), 0x9e3779b1);
    high = Math.imul(high ^ text.charCodeAt(at), 0x5f356495);
  }
  const mix = (own: number, other: number) =>
    Math.imul(own ^ (own >>> 16), 0x85ebca6b) ^ Math.imul(other ^ (other >>> 13), 0xc2b2ae35);
  low = mix(low, high);
  return (mix(high, low) & 0x1fffff) * 2 ** 32 + (low >>> 0);
}
