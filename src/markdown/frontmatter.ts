import type { Scalar } from 'yaml';
import { invalidArgument } from '../base/errors';
import { wholeLink } from './inline';
import { textStart } from './lines';
import { matchEnd, type WrittenLink } from './link-syntax';
import type { Span } from './note';
import { readYaml, YamlFault } from './yaml';

const OPENING = /---[ \t]*\r?\n/y;
const CLOSING = /\n---[ \t]*(?:\r?\n|\r?$)/g;

/** Spans the YAML between the two `---` lines, with its last line break. */
export interface Frontmatter extends Span {
  bodyStart: number;
}

export function findFrontmatter(text: string): Frontmatter | undefined {
  const start = matchEnd(OPENING, text, textStart(text));
  if (start < 0) return undefined;
  CLOSING.lastIndex = start - 1;
  const closing = CLOSING.exec(text);
  return closing ? { start, end: closing.index + 1, bodyStart: CLOSING.lastIndex } : undefined;
}

export function bodyStartOf(text: string): number {
  return findFrontmatter(text)?.bodyStart ?? textStart(text);
}

/** A property value that is one link. Spans the value as written in the note, quotes included. */
export interface PropertyLink extends Span {
  property: string;
  value: string;
  quoting: Scalar['type'];
  /** Its offsets are in `value`. */
  link: WrittenLink;
}

export interface Properties {
  values: Record<string, unknown>;
  links: PropertyLink[];
  error?: string;
}

export function readProperties(text: string, frontmatter: Span): Properties {
  const links: PropertyLink[] = [];
  try {
    const { values } = readYaml(text, frontmatter, (value, { range, type }, property) => {
      const link = wholeLink(value);
      const { start } = frontmatter;
      if (link) links.push({ start: start + range[0], end: start + range[1], property, value, quoting: type, link });
    });
    return { values, links };
  } catch (error) {
    if (error instanceof YamlFault) return { values: {}, links: [], error: error.message };
    throw error;
  }
}

/** A note's properties, or undefined when they cannot be parsed. */
export function propertiesOf(text: string): Record<string, unknown> | undefined {
  const frontmatter = findFrontmatter(text);
  if (!frontmatter) return {};
  const { values, error } = readProperties(text, frontmatter);
  return error === undefined ? values : undefined;
}

/** Returns `after`, unless the edit that made it broke properties that were whole. Broken ones may be mended in steps. */
export function keepingProperties(before: string, after: string): string {
  const [old, edited] = [findFrontmatter(before), findFrontmatter(after)];
  if (!old || (edited && after.startsWith(before.slice(0, old.end)) && edited.end === old.end)) return after;
  const unclosed = matchEnd(OPENING, after, textStart(after)) >= 0 ? 'The closing --- line is missing' : undefined;
  const error = edited ? readProperties(after, edited).error : unclosed;
  if (error === undefined || readProperties(before, old).error !== undefined) return after;
  throw invalidArgument(`This edit would break the note's properties. ${error}. Use set_properties to change them.`);
}

/** The texts and numbers in the properties whose name matches, whether each holds one or a list. */
export function listedUnder(properties: Readonly<Record<string, unknown>>, name: RegExp): string[] {
  const items: string[] = [];
  const add = (value: unknown): void => {
    if (Array.isArray(value)) value.forEach(add);
    else if (typeof value === 'string' || typeof value === 'number') items.push(String(value));
  };
  for (const key in properties) if (name.test(key)) add(properties[key]);
  return items;
}
