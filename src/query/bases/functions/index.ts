import type { QueryContext } from '../../context';
import { lengthOf } from '../../dates';
import { RowError } from '../../errors';
import { toText } from '../../output';
import {
  Duration,
  isEmpty,
  isReference,
  isTruthy,
  kindOf,
  LinkValue,
  TagValue,
  type Kind,
  type List,
  type Value,
} from '../../values';
import { equals } from '../compare';
import { DATE_FUNCTIONS } from './date';
import { FILE_FUNCTIONS, LINK_FUNCTIONS } from './file';
import { GLOBAL_FUNCTIONS } from './global';
import { LIST_FUNCTIONS, OBJECT_FUNCTIONS } from './list';
import { NUMBER_FUNCTIONS } from './number';
import { containment, text, type Definition, type Definitions } from './signature';
import { REGEX_FUNCTIONS, TEXT_FUNCTIONS, textContains } from './text';

const ANY_FUNCTIONS: Definitions<Value> = {
  isEmpty: [0, 0, isEmpty],
  isTruthy: [0, 0, isTruthy],
  isType: [1, 1, (value, [type], query) => isType(value, text(type, query).toLowerCase())],
  toString: [0, 0, (value: Value, _: List, query: QueryContext) => toText(value, query.budget)] as const,
};

/** A property may hold one link where others hold a list of them; asking it for a link means the same. */
const LINK_CONTAINMENT = containment<LinkValue>((link, wanted, query) =>
  isReference(wanted) ? equals(link, wanted, query) : textContains(toText(link, query.budget), wanted, query),
);

const BY_KIND: Partial<Record<Kind, Definitions<never>>> = {
  string: TEXT_FUNCTIONS,
  number: NUMBER_FUNCTIONS,
  list: LIST_FUNCTIONS,
  object: OBJECT_FUNCTIONS,
  date: DATE_FUNCTIONS,
  file: FILE_FUNCTIONS,
  link: { ...LINK_FUNCTIONS, ...LINK_CONTAINMENT },
  regexp: REGEX_FUNCTIONS,
};

/** Own keys only: `constructor` and its like are not functions of the language. */
function lookUp<Receiver>(definitions: Definitions<Receiver>, name: string): Definition<Receiver> | undefined {
  return Object.hasOwn(definitions, name) ? definitions[name] : undefined;
}

function isType(value: Value, type: string): boolean {
  return kindOf(value) === type || (type === 'string' && value instanceof TagValue);
}

export const GLOBAL_NAMES = Object.keys(GLOBAL_FUNCTIONS);
export const METHOD_NAMES = [ANY_FUNCTIONS, ...Object.values(BY_KIND)].flatMap((each) => Object.keys(each));

export function findGlobal(name: string): Definition<null> | undefined {
  return lookUp(GLOBAL_FUNCTIONS, name);
}

/** The function of that name for whichever type it is called on. A name has one arity, whatever the type. */
export function findMethod(name: string): Definition<Value> | undefined {
  const universal = lookUp(ANY_FUNCTIONS, name);
  if (universal) return universal;
  const overloads = new Map<string, Definition<never>>();
  for (const [kind, definitions] of Object.entries(BY_KIND)) {
    const definition = lookUp(definitions, name);
    if (definition) overloads.set(kind, definition);
  }
  const [first] = overloads.values();
  if (!first) return undefined;

  const run = (receiver: Value, args: List, query: QueryContext): Value => {
    if (receiver === null) return null;
    const kind = kindOf(receiver);
    if (typeof receiver === 'string') query.budget.spendText(receiver.length);
    const own = overloads.get(kind);
    if (own) return own[2](receiver as never, args, query);
    if (receiver instanceof Duration && overloads.has('number')) return run(lengthOf(receiver), args, query);
    if ((kind === 'link' || kind === 'tag') && overloads.has('string')) {
      return run(toText(receiver, query.budget), args, query);
    }
    throw new RowError(`type ${kind} has no function ${name}()`);
  };
  return [first[0], first[1], run];
}
