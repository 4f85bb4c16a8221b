import { parser } from '../../../markdown/blocks';
import { COST } from '../../budget';
import { matches, needle, replaceText, splitText } from '../../text-work';
import { isList, type Value } from '../../values';
import type { DataviewContext } from '../context';
import { linkTitle, toText } from '../spelling';
import { Link } from '../values';
import { define, EVERY, FIRST, form, type Definition, type Definitions } from './signature';

export const TEXT_FUNCTIONS: Definitions = {
  string: define([form(['any'], ([value], query) => toText(value, query))]),
  display: define([form(['any'], ([value], query) => display(value, query))]),
  lower: define([form(['string'], ([text]) => text.toLowerCase())], FIRST),
  upper: define([form(['string'], ([text]) => text.toUpperCase())], FIRST),
  startswith: define([form(['string', 'string'], ([text, part]) => text.startsWith(part))], EVERY),
  endswith: define([form(['string', 'string'], ([text, part]) => text.endsWith(part))], EVERY),
  containsword: define([form(['string', 'string'], ([text, word], query) => containsWord(text, word, query))], EVERY),
  regextest: patternTest((source) => source),
  regexmatch: patternTest((source) => (source.startsWith('^') || source.endsWith('$') ? source : `^${source}$`)),
  regexreplace: define(
    [
      form(['string', 'string', 'string'], ([text, source, by], query) =>
        replaceText(text, query.pattern(source), by, query.budget),
      ),
    ],
    EVERY,
  ),
  replace: define(
    [form(['string', 'string', 'string'], ([text, part, by], { budget }) => replaceText(text, part, by, budget))],
    EVERY,
  ),
  split: define([
    form(['string', 'string'], ([text, source], query) => split(text, source, query)),
    form(['string', 'string', 'number'], ([text, source, most], query) =>
      split(text, source, query).slice(0, most >>> 0),
    ),
  ]),
  padleft: padding((text, length, filler) => text.padStart(length, filler)),
  padright: padding((text, length, filler) => text.padEnd(length, filler)),
  substring: define(
    [
      form(['string', 'number'], ([text, start]) => text.substring(start)),
      form(['string', 'number', 'number'], ([text, start, end]) => text.substring(start, end)),
    ],
    EVERY,
  ),
  truncate: define(
    [
      form(['string', 'number'], ([text, length]) => truncate(text, length, '...')),
      form(['string', 'number', 'string'], ([text, length, suffix]) => truncate(text, length, suffix)),
    ],
    EVERY,
  ),
};

function patternTest(patternOf: (source: string) => string): Definition {
  return define(
    [
      form(['string', 'string'], ([source, text], query) =>
        matches(query.pattern(patternOf(source)), text, query.budget),
      ),
      form(['null', 'any'], () => false),
      form(['any', 'null'], () => false),
    ],
    EVERY,
  );
}

function split(text: string, source: string, query: DataviewContext): string[] {
  return splitText(text, query.pattern(source), query.budget, true);
}

function padding(pad: (text: string, length: number, filler: string) => string): Definition {
  const run = (text: string, length: number, filler: string, { budget }: DataviewContext) => {
    budget.spendText(length > 0 ? length : 0);
    return pad(text, length, filler);
  };
  return define(
    [
      form(['string', 'number'], ([text, length], query) => run(text, length, ' ', query)),
      form(['string', 'number', 'string'], ([text, length, filler], query) => run(text, length, filler, query)),
    ],
    EVERY,
  );
}

/** As in Dataview, the suffix counts even against a text that would have fitted without it. */
function truncate(text: string, length: number, suffix: string): string {
  const room = length - suffix.length;
  return text.length > room ? text.substring(0, room) + suffix : text;
}

/** Words end where `\b` says: only ASCII letters, digits and `_` belong to them. */
function containsWord(written: string, word: string, { budget }: DataviewContext): boolean {
  const [text, wanted] = [written.toLowerCase(), needle(written, word.toLowerCase(), budget)];
  const isEdge = (at: number) => /\w/.test(text.charAt(at - 1)) !== /\w/.test(text.charAt(at));
  for (let at = text.indexOf(wanted); at >= 0 && at < text.length; at = text.indexOf(wanted, at + 1)) {
    budget.spend(COST.call);
    if (isEdge(at) && isEdge(at + wanted.length)) return true;
  }
  return false;
}

/** What a reader sees, without Markdown's marks. */
function display(value: Value, query: DataviewContext): string {
  if (value === null) return '';
  if (isList(value))
    return query.budget
      .weigh(value)
      .map((item) => display(item, query))
      .join(', ');
  if (value instanceof Link) return value.display ? display(value.display, query) : linkTitle(value, query);
  if (typeof value !== 'string') return toText(value, query);
  query.budget.spend(COST.date + value.length * COST.link);
  const inline = value
    .replace(/\[\[(?:[^[\]|]*\|)?([^[\]]*)\]\]/g, '$1')
    .replace(/^(?:#{1,6}|[-*+>]|\d{1,9}\.) /gm, '');
  const tokens = parser.parseInline(inline, {})[0]?.children ?? [];
  return tokens
    .map(({ type, content }) => (type.endsWith('break') ? '\n' : type === 'html_inline' ? '' : content))
    .join('');
}
