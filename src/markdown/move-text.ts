import { isDeepStrictEqual } from 'node:util';
import { isScalar, visit } from 'yaml';
import { invalidArgument } from '../base/errors';
import { mapInSteps, type Steps } from '../base/pace';
import { foldCase } from '../base/paths';
import { namedBlocks } from './block-ids';
import { appendText } from './edit';
import { bodyStartOf, findFrontmatter, propertiesOf } from './frontmatter';
import { proseSplices, scanInlineInSteps } from './inline';
import { lineBreakAt, lineStart, nextLineStart, splice, type Splice, trimmedEnd } from './lines';
import type { Span } from './note';
import { parseNoteInSteps } from './parse';
import { asList, editProperties } from './properties-edit';
import { findSection } from './sections';
import { blocksIn, DEFINITION } from './structure';
import { readYaml } from './yaml';

const LABEL = /\[([^[\]\n]{1,200})\]/g;

/** A footnote or link definition. Spans its whole lines. */
interface Definition extends Span {
  /** In folded case, with the `^` of a footnote. */
  label: string;
}

export interface Cut {
  /** What stays of the note. */
  rest: string;
  /** What leaves it. */
  piece: string;
  /** The positions, among the note's headings, of the first that leaves and the first after those. */
  headings: Span;
}

/** Takes a section out of a note, heading included. Each part keeps the footnotes and link definitions that it uses. */
export function* cutSection(text: string, name: string, occurrence?: number): Steps<Cut> {
  const note = yield* parseNoteInSteps(text);
  const section = yield* findSection(text, note, name, occurrence);
  const span = { start: lineStart(text, section.heading.start), end: section.end };
  const isInside = ({ start }: Span): boolean => start >= span.start && start < span.end;
  const lineBreak = lineBreakAt(text, span.start);
  const written = ({ start, end }: Span): string => text.slice(start, trimmedEnd(text, start, end)) + lineBreak;
  const definitions = yield* definitionsOf(text);
  const defining = new Set(definitions.map(({ start }) => start));
  const uses = (yield* labelsOf(text)).filter(
    ({ start }) => text[start - 2] !== '\n' || !defining.has(lineStart(text, start)),
  );
  const [usedInside, usedOutside] = [new Set<string>(), new Set<string>()];
  yield* mapInSteps(uses, (use) => (isInside(use) ? usedInside : usedOutside).add(foldCase(use.text)));
  const taken = definitions.filter((definition) => !isInside(definition) && usedInside.has(definition.label));
  const left = definitions.filter((definition) => isInside(definition) && usedOutside.has(definition.label));
  const unused = taken.filter(({ label }) => !usedOutside.has(label));
  const isBlankAbove =
    span.start <= note.bodyStart || text.slice(lineStart(text, span.start - 1), span.start).trim() === '';
  // Only a heading with # marks can stand right below the text that was above the section.
  const gap = isBlankAbove || /^(?:$|#{1,6}\s)/.test(text.slice(span.end, span.end + 7)) ? '' : lineBreak;
  const rest = splice(text, [{ ...span, text: gap }, ...unused.map(({ start, end }) => ({ start, end, text: '' }))]);
  const first = note.headings.indexOf(section.heading);
  return {
    rest: left.length > 0 ? yield* afterBlankLine(rest, left.map(written).join('')) : rest,
    piece: written(span) + (taken.length > 0 ? lineBreak + taken.map(written).join('') : ''),
    headings: { start: first, end: first + note.headings.filter(isInside).length },
  };
}

/** Adds text from another note after a blank line. Its footnotes get other labels where theirs are taken. */
export function* addPiece(text: string, piece: string): Steps<string> {
  const ids = new Set((yield* namedBlocks(text)).map(({ id }) => id.toLowerCase()));
  const twice = (yield* namedBlocks(`\n${piece}`)).find(({ id }) => ids.has(id.toLowerCase()));
  if (twice) throw invalidArgument(`Both notes have a block ^${twice.id}. Use rename on one of them first.`);
  const taken = new Map((yield* definitionsOf(text)).map((old) => [old.label, text.slice(old.start, old.end).trim()]));
  // The line break keeps a rule at the top of the piece from passing for properties.
  const padded = `\n${piece}`;
  const own = yield* definitionsOf(padded);
  const used = new Set([...taken.keys(), ...own.map(({ label }) => label)]);
  const fresh = new Map<string, string>();
  let number = 1;
  for (const { label, start, end } of own.filter(({ label }) => taken.has(label))) {
    if (label.startsWith('^')) {
      while (used.has(`^${number}`)) number++;
      fresh.set(label, `^${number++}`);
    } else if (taken.get(label) !== padded.slice(start, end).trim())
      throw invalidArgument(`Both notes define the link [${label}], differently. Change one label first.`);
  }
  const relabelled = yield* mapInSteps(yield* labelsOf(padded), (use) => ({
    ...use,
    text: fresh.get(foldCase(use.text)) ?? use.text,
  }));
  return yield* afterBlankLine(text, splice(padded, relabelled).replace(/^(?:[ \t]*\r?\n)+/, ''));
}

function* afterBlankLine(text: string, lines: string): Steps<string> {
  return lines.trim() === '' ? text : yield* appendText(text, lines, { apart: true });
}

function* definitionsOf(text: string): Steps<Definition[]> {
  const found: Definition[] = [];
  for (const { type, parent, start, end } of yield* blocksIn(text, { start: bodyStartOf(text), end: text.length })) {
    for (let at = start; type === 'paragraph' && !parent && at < end;) {
      const label = DEFINITION.exec(text.slice(at, end))?.[1];
      if (label === undefined) break;
      const next = nextLineStart(text, label.startsWith('^') ? end : at);
      found.push({ label: foldCase(label), start: lineStart(text, at), end: next });
      at = next;
    }
  }
  return found;
}

/** All that stands in square brackets outside code, each as a splice that would change nothing. */
function* labelsOf(text: string): Steps<Splice[]> {
  return yield* proseSplices(text, bodyStartOf(text), /\[/, function* (part) {
    const code: Splice[] = [];
    yield* scanInlineInSteps(part, {
      literal: (start, end) => code.push({ start, end, text: ' '.repeat(end - start) }),
    });
    const labels: Splice[] = [];
    for (const { 1: label = '', index } of splice(part, code).matchAll(LABEL)) {
      labels.push({ start: index + 1, end: index + 1 + label.length, text: label });
      yield;
    }
    return labels;
  });
}

/**
 * Gives a note the properties of another too. Lists are united, without the other's empty items. Where two single
 * values differ, the note's own stays and the other is given back as `dropped`.
 */
export function uniteProperties(text: string, other: string): { text: string; dropped: [string, unknown][] } {
  const properties = propertiesOf(text) ?? {};
  const spellings = new Map(Object.keys(properties).map((name) => [foldCase(name), name]));
  const [set, add, dropped]: [[string, unknown][], [string, unknown][], [string, unknown][]] = [[], [], []];
  const isEmpty = (value: unknown): boolean => value === null || value === '';
  const isMapping = (value: unknown): boolean => typeof value === 'object' && !Array.isArray(value);
  for (const [given, written] of Object.entries(propertiesOf(other) ?? {})) {
    const value = Array.isArray(written) ? written.filter((item) => !isEmpty(item)) : written;
    const name = spellings.get(foldCase(given));
    const own = name === undefined ? null : properties[name];
    if (name === undefined || (isEmpty(own) && !isEmpty(value))) set.push([name ?? given, value]);
    else if (isEmpty(value) || isDeepStrictEqual(own, value)) continue;
    else if (isMapping(own) || isMapping(value)) dropped.push([given, value]);
    else if (Array.isArray(own) || Array.isArray(value) || /^(?:tags|aliases|cssclasses)$/i.test(name))
      add.push([name, asList(name, value)]);
    else dropped.push([given, value]);
  }
  if (set.length + add.length === 0) return { text, dropped };
  const united = editProperties(text, { set: Object.fromEntries(set), add: Object.fromEntries(add) });
  // The note's own spelling comes last, and so wins.
  const digits = new Map([other, text].flatMap(numbersOf).map(({ key, text }) => [key, text]));
  const respelled = numbersOf(united).filter(({ text, value }) => text === String(value));
  return {
    text: splice(
      united,
      respelled.map((number) => ({ ...number, text: digits.get(number.key) ?? number.text })),
    ),
    dropped,
  };
}

/** The numbers in a note's properties as they are written, since `01234` or `1.10` often says more than its value. */
function numbersOf(text: string): (Splice & { key: string; value: number })[] {
  const span = findFrontmatter(text);
  if (!span) return [];
  const { map, names } = readYaml(text, span);
  return names.flatMap((name, at) => {
    const numbers: ReturnType<typeof numbersOf> = [];
    visit(map?.items[at]?.value ?? null, (role, node) => {
      if (role === 'key' || !isScalar(node) || typeof node.value !== 'number' || !node.range) return;
      const [start, end] = [span.start + node.range[0], span.start + node.range[1]];
      numbers.push({
        start,
        end,
        text: text.slice(start, end),
        key: `${foldCase(name)} ${node.value}`,
        value: node.value,
      });
    });
    return numbers;
  });
}
