import { toNfc } from '../../../base/unicode';
import { RowError } from '../../errors';
import { isList, ObjectValue, type List, type Value } from '../../values';
import type { DataviewContext } from '../context';
import { member } from '../operators';
import { pathOf } from '../spelling';
import { ExternalLink, isTruthy, Link, objectOf, restyled, typeOf } from '../values';
import { anyNumber, define, EVERY, FIRST, form, ONLY_FIRST, type Definitions } from './signature';

const list = define([anyNumber((args) => args)]);
const orElse = form(['any', 'any'], ([value, fallback]) => value ?? fallback);

/** Functions that make objects and links, or take values of any type. */
export const VALUE_FUNCTIONS: Definitions = {
  list,
  array: list,
  object: define([anyNumber(object)]),
  extract: { ...define([anyNumber(([owner = null, ...keys], query) => extract(owner, keys, query))]), fewest: 1 },
  typeof: define([form(['any'], ([value]) => typeOf(value))]),
  default: define([orElse], EVERY),
  ldefault: define([orElse]),
  choice: define([form(['any', 'any', 'any'], ([test, yes, no]) => (isTruthy(test) ? yes : no))], FIRST),
  link: define(
    [
      form(['string'], ([target], query) => linkTo(target, query)),
      form(['string', 'null'], ([target], query) => linkTo(target, query)),
      form(['string', 'string'], ([target, label], query) => linkTo(target, query, label)),
      form(['string', 'string', 'boolean'], ([target, label, embed], query) => linkTo(target, query, label, embed)),
      form(['link'], ([link]) => link),
      form(['link', 'null'], ([link]) => link),
      form(['link', 'string'], ([link, label]) => restyled(link, { label })),
    ],
    { each: [0, 1], nullable: [0] },
  ),
  embed: define(
    [
      form(['link'], ([link]) => restyled(link, { embed: true })),
      form(['link', 'boolean'], ([link, embed]) => restyled(link, { embed })),
    ],
    EVERY,
  ),
  elink: define(
    [
      form(['string'], ([url]) => new ExternalLink(url, '', undefined, url)),
      form(['string', 'null'], ([url]) => new ExternalLink(url, '', undefined, url)),
      form(['string', 'string'], ([url, label]) => new ExternalLink(url, '', undefined, label)),
    ],
    ONLY_FIRST,
  ),
  meta: define([form(['link'], ([link], query) => meta(link, query))], { nullable: [] }),
};

function object(args: List): ObjectValue {
  if (args.length % 2 !== 0) throw new RowError('object() takes a value after each key');
  const pairs = args.flatMap((key, at): [string, Value][] =>
    at % 2 === 0 ? [[keyOf(key), args[at + 1] ?? null]] : [],
  );
  return new ObjectValue(new Map(pairs));
}

function extract(owner: Value, keys: List, query: DataviewContext): Value {
  query.budget.spend(keys.length + 1);
  if (isList(owner)) return owner.map((item) => extract(item, keys, query));
  return new ObjectValue(new Map(keys.map((key) => [keyOf(key), member(owner, key, query)])));
}

function keyOf(key: Value): string {
  if (typeof key !== 'string') throw new RowError(`a key is text, not of type ${typeOf(key)}`);
  return key;
}

function linkTo(target: string, query: DataviewContext, label?: string, embed = false): Link {
  return new Link({ target: toNfc(target), from: query.origin, label }, embed);
}

function meta(link: Link, query: DataviewContext): Value {
  const { display = null, embed, subpath } = link;
  const type = subpath === undefined ? 'file' : subpath.startsWith('^') ? 'block' : 'header';
  return objectOf({ display, embed, path: pathOf(link, query), subpath: subpath?.replace(/^\^/, '') ?? null, type });
}
