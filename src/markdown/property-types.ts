import moment from 'moment';
import { invalidArgument } from '../base/errors';
import { foldCase } from '../base/paths';
import { quote, shorten } from './choose';
import type { PropertyChanges } from './properties-edit';
import { isTagName } from './tags';
import { isCollection } from './yaml-write';

const BUILT_IN = { tags: 'tags', aliases: 'aliases', cssclasses: 'multitext' };
const DATE = /^\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d.*)?$/;
/** A template's placeholder stands for a value of any type. */
const PLACEHOLDER = /\{\{.*\}\}|<%.*%>/;

interface Shape {
  expected: string;
  isList?: boolean;
  /** The value in this shape, or undefined when what it means is not plain. */
  mend(value: unknown): unknown;
}

const list: Shape = { expected: 'a list of texts', isList: true, mend: (value) => itemsOf(value) };
const date: Shape = {
  expected: 'a date such as 2031-03-04 or 2031-03-04T09:30',
  mend: single((value) => {
    if (typeof value !== 'string') return undefined;
    if (DATE.test(value) && moment(value, moment.ISO_8601, true).isValid()) return value.replace(' ', 'T');
    // People link a date to its daily note.
    return /^\[\[.+\]\]$/.test(value) ? value : undefined;
  }),
};

/** By the names that Obsidian gives to types in `types.json`. */
const SHAPES = new Map<string, Shape>(
  Object.entries({
    multitext: list,
    aliases: list,
    tags: { expected: 'a list of tags without spaces', isList: true, mend: tagsOf },
    date,
    datetime: date,
    text: { expected: 'one text', mend: single(String) },
    number: {
      expected: 'a number',
      mend: single((value) =>
        /^[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?$/i.test(String(value).trim()) ? Number(value) : undefined,
      ),
    },
    checkbox: {
      expected: 'true or false',
      mend: single((value) => (/^(?:true|false)$/i.test(String(value)) ? /^t/i.test(String(value)) : undefined)),
    },
  }),
);

/** Gives each new value the shape that its property has in the vault, or refuses it. `types` are by property name. */
export function inKnownShapes(changes: PropertyChanges, types: Record<string, string>): PropertyChanges {
  const shapes = new Map(
    Object.entries({ ...types, ...BUILT_IN }).map(([name, type]) => [foldCase(name), SHAPES.get(type)]),
  );
  const mend = (values: PropertyChanges['set'], adding: boolean): PropertyChanges['set'] => {
    const pairs = Object.entries(values ?? {}).map(([name, value]) => {
      const shape = shapes.get(foldCase(name));
      if (
        !shape ||
        value === null ||
        value === '' ||
        PLACEHOLDER.test(typeof value === 'string' ? value.slice(0, 200) : '')
      )
        return [name, value];
      const holds = `The property ${quote(name)} holds ${shape.expected}`;
      if (adding && !shape.isList) throw invalidArgument(`${holds}, not a list. Use set.`);
      const mended = shape.mend(value);
      if (mended === undefined) throw invalidArgument(`${holds}, not ${shorten(JSON.stringify(value))}.`);
      return [name, mended];
    });
    return Object.fromEntries(pairs) as Record<string, unknown>;
  };
  return { ...changes, set: mend(changes.set, false), add: mend(changes.add, true) };
}

/** A list of one counts as its item. */
function single(mend: (value: string | number | boolean) => unknown): Shape['mend'] {
  return (value) => {
    const items = itemsOf(value);
    return items?.length === 1 ? mend(items[0] as string) : items?.length === 0 ? null : undefined;
  };
}

/** A wikilink that was sent without its quotes arrives as a list in a list. */
function itemsOf(value: unknown): unknown[] | undefined {
  const only = (item: unknown): unknown => (Array.isArray(item) && item.length === 1 ? item[0] : undefined);
  const asLink = (item: unknown): unknown =>
    typeof only(only(item)) === 'string' ? `[[${only(only(item)) as string}]]` : item;
  const items = [asLink(value)].flat().map(asLink);
  return items.some(isCollection) ? undefined : items.filter((item) => item !== null);
}

function tagsOf(value: unknown): string[] | undefined {
  const tags = itemsOf(value)
    ?.flatMap((item) => String(item).split(/,|\s+(?=#)/))
    .map((tag) => tag.trim().replace(/^#/, ''))
    .filter(Boolean);
  return tags?.every((tag) => isTagName(tag) || PLACEHOLDER.test(tag.slice(0, 200))) ? tags : undefined;
}
