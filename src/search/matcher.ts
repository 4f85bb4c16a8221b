import { kept } from '../base/lists';
import type { Steps } from '../base/pace';
import type { Entry } from '../index/entry';
import type { Span } from '../markdown/note';
import { isTagWithin } from '../markdown/tags';
import { FileParts, isPartOfText } from './fields';
import { namesOf } from './names';
import type { Needle } from './needle';
import { Passage } from './passage';
import { type Comparison, type Field, type Operator, type Query } from './query';

/** Places with rules of their own for what a word matches. */
const SPECIAL_PLACES = new Set(['file', 'path', 'tag', 'name', 'value']);

const labelsOf = kept((entry: Entry) => [...namesOf(entry), ...entry.note.tags].join('\n'));

/** What the patterns of a query are being matched against. */
interface Place {
  kind: Field | 'anywhere' | 'name' | 'value';
  /** A pattern matches if it matches in one of these. Those of the whole file are made when a pattern first needs them. */
  passages?: Passage[];
  /** The part of the file's text that an inner operator is confined to. */
  span: Span;
  /** A property's value, or one item of it. */
  value?: unknown;
}

/** Decides from a file itself whether it matches: the meaning of a query, which the index only speeds up. */
export class Matcher {
  /** The innermost line, block, section or task that made the file match, if one did. */
  focus?: Span;
  private readonly parts: FileParts;

  constructor(private readonly entry: Entry) {
    this.parts = new FileParts(entry);
  }

  matches(query: Query): Steps<boolean> {
    return this.test(query, { kind: 'anywhere', span: { start: 0, end: this.entry.text.length } });
  }

  /** Every line, block, section or task in which the operator matches. */
  *spansOf({ field, query, required }: Operator): Steps<Span[]> {
    const spans: Span[] = [];
    for (const passage of this.parts.passages(field, { start: 0, end: this.entry.text.length }, required)) {
      yield;
      if (!passage) continue;
      const span = { start: passage.start, end: passage.start + passage.text.length };
      if (yield* this.test(query, { kind: field, passages: [passage], span })) spans.push(span);
    }
    return spans;
  }

  /** The file's names and tags, then its text. */
  private wholeFile(): Passage[] {
    const { text } = this.entry;
    const labels = new Passage(labelsOf(this.entry));
    return text ? [labels, new Passage(text, 0, this.entry)] : [labels];
  }

  private *test(query: Query, place: Place): Steps<boolean> {
    switch (query.kind) {
      case 'and':
      case 'or': {
        const { focus } = this;
        let matched = query.kind === 'and';
        for (const part of query.parts) {
          matched = yield* this.test(part, place);
          if (matched === (query.kind === 'or')) break;
          yield;
        }
        if (!matched) this.focus = focus;
        return matched;
      }
      case 'not': {
        const { focus } = this;
        const matched = yield* this.test(query.query, place);
        this.focus = focus;
        return !matched;
      }
      case 'field':
        return yield* this.testField(query, place);
      case 'property':
        return yield* this.testProperty(query.name, query.value, place);
      case 'compare':
        return compare(place.value, query.comparison, query.operand);
      case 'null':
        return place.value === null;
      case 'regex':
        for (const passage of (place.passages ??= this.wholeFile())) {
          if (passage.mayMatch(query) && (yield* passage.matches(query.regex))) return true;
        }
        return false;
      case 'text':
        for (const passage of (place.passages ??= this.wholeFile())) {
          if (yield* contains(passage, query.needle, place)) return true;
        }
        return false;
    }
  }

  private *testField({ field: kind, query, required }: Operator, outer: Place): Steps<boolean> {
    const inText = isPartOfText(kind);
    let tried = 0;
    for (const passage of this.parts.passages(kind, outer.span, required)) {
      if (!passage) {
        yield;
        continue;
      }
      const span = inText ? { start: passage.start, end: passage.start + passage.text.length } : outer.span;
      if (yield* this.test(query, { kind, passages: [passage], span })) {
        if (inText && kind !== 'content') this.focus ??= span;
        return true;
      }
      if (++tried % 8 === 0 || passage.text.length > 200) yield;
    }
    return false;
  }

  private *testProperty(name: Query, wanted: Query | undefined, { span }: Place): Steps<boolean> {
    let tried = 0;
    for (const [key, content] of Object.entries(this.entry.note.properties)) {
      if (++tried % 16 === 0) yield;
      if (!(yield* this.test(name, { kind: 'name', passages: [new Passage(key)], span }))) continue;
      if (!wanted) return true;
      for (const value of itemsOf(content)) {
        const passages = value === null ? [] : [new Passage(String(value))];
        if (yield* this.test(wanted, { kind: 'value', passages, span, value })) return true;
        yield;
      }
    }
    return false;
  }
}

function* contains(passage: Passage, needle: Needle, { kind, value }: Place): Steps<boolean> {
  if (!SPECIAL_PLACES.has(kind)) return yield* passage.contains(needle);
  const text = passage.folded(needle.folding);
  if (kind !== 'value') return labelMatches(kind, text, needle);
  if (typeof value === 'number') return needle.text !== '' && value === Number(needle.text);
  if (needle.quoted) return text === needle.text || text === `[[${needle.text}]]`;
  return (yield* needle.search(text)) >= 0;
}

/** For a folded path, file name, tag or property name. */
export function labelMatches(kind: Place['kind'], label: string, { text }: Needle): boolean {
  if (kind === 'tag') return text === '' || (label.startsWith(text) && isTagWithin(label, text));
  return kind === 'name' ? label === text : label.includes(text);
}

/** The single values in a property, however they are nested. */
export function* itemsOf(value: unknown): Generator<string | number | boolean | null> {
  if (typeof value !== 'object' || value === null) yield value as string | number | boolean | null;
  else for (const item of Object.values(value)) yield* itemsOf(item);
}

/** A number is compared with numbers. Anything else is compared as text, which puts ISO dates in order. */
function compare(value: unknown, comparison: Comparison, operand: string): boolean {
  if ((typeof value !== 'string' && typeof value !== 'number') || value === '') return false;
  const numeric = !Number.isNaN(Number(operand));
  if (!numeric && typeof value === 'number') return false;
  const [a, b] = numeric ? [Number(value), Number(operand)] : [String(value).toLowerCase(), operand.toLowerCase()];
  if (a === b) return comparison.endsWith('=');
  return comparison.startsWith('<') ? a < b : a > b;
}
