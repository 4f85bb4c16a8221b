import { runAtOnce, type Steps } from '../base/pace';
import { parser } from './blocks';
import { findFrontmatter, readProperties } from './frontmatter';
import { lineEnd, lineStart } from './lines';
import { codeBlocks } from './sections';

/**
 * Finds the pieces of a text, given with LF line breaks, that a plugin might run. Renderers disagree on where code
 * starts and ends, so each finder takes the earliest start and the latest end.
 */
export type Finder = QuickFinder | ((text: string) => Steps<string[]>);
type QuickFinder = (text: string) => string[];

export function* findWith(finder: Finder, text: string): Steps<string[]> {
  const found = finder(text);
  return Array.isArray(found) ? found : yield* found;
}

/** From each `open` to the next `close`, or to the end. */
export function between(open: string, close: string): QuickFinder {
  return (text) => {
    const found: string[] = [];
    for (let start = text.indexOf(open); start >= 0;) {
      const at = text.indexOf(close, start + open.length);
      const end = at < 0 ? text.length : at + close.length;
      found.push(text.slice(start, end));
      start = text.indexOf(open, end - 1);
    }
    return found;
  };
}

/** Everything from the first match on, for code whose end cannot be told. */
export function from(pattern: RegExp): QuickFinder {
  return (text) => {
    const start = text.search(pattern);
    return start < 0 ? [] : [text.slice(start)];
  };
}

/**
 * Fenced blocks whose info string, in lower case, passes `runs`, wherever they stand: plugins render callouts and even
 * other fences as Markdown. A block that is live by Markdown's rules is listed a second time, so that freeing an
 * example from the fence around it counts as adding code.
 */
export function fenced(runs: (info: string) => boolean): Finder {
  const opens = (info: string) => runs(parser.utils.unescapeAll(info).trim().toLowerCase());
  return function* (text) {
    const regions = new Regions(text);
    let line = { start: 0, end: -1 };
    for (const { 0: run, index } of text.matchAll(/`{3,}|~{3,}/g)) {
      const first = index > line.end;
      if (first) line = { start: lineStart(text, index), end: lineEnd(text, index) };
      const after = index + run.length;
      const info = text.slice(after, Math.min(line.end, after + 200));
      const padded = info.trim() === '' && line.end > after + 200;
      // Only a fence at the same indent and depth of quotes surely closes a block.
      const key = first ? text.slice(line.start, index).replace(/[-*+\d.)]/g, ' ') + run.charAt(0) : 'mid-line';
      if (padded || opens(info)) regions.open(key, run.length, first ? line.start : index);
      else if (first && /^[ \t]*$/.test(info) && /^[ \t>]*$/.test(text.slice(line.start, index))) {
        regions.close(key, run.length, after);
      }
    }
    const found = regions.all();
    if (found.length === 0) return found;
    const live = (yield* codeBlocks(text)).filter(({ info }) => opens(info));
    return [...found, ...live.map(({ info, content }) => `${info}\n${content}`)];
  };
}

/** Code of any kind whose text starts with `prefix`: a span, a block, or a `<code>` element. */
export function prefixed(prefix: string): Finder {
  const literal = parser.utils.escapeRE(prefix);
  const afterRun = new RegExp(`[\\s>]*${literal}`, 'y');
  const inBlock = from(new RegExp(`${literal}(?<=^[\\s>*+\\d.)-]*${literal})`, 'm'));
  return function* (text) {
    const regions = new Regions(text);
    for (const { 0: run, index } of text.matchAll(/`+/g)) {
      afterRun.lastIndex = index + run.length;
      const key = text[index - 1] === '\\' ? 'escaped' : String(run.length);
      if (afterRun.test(text)) regions.open(key, 0, index);
      else regions.close(String(run.length), 0, index + run.length);
    }
    yield;
    const element = /<code(?!>[^<&\\]*<\/code>)\b/i;
    const plain = (text.match(/<code>[^<&\\]*<\/code>/gi) ?? []).filter((code) => code.includes(prefix));
    const marked = from(element)(text).filter(
      (rest) => parser.utils.unescapeAll(rest).includes(prefix.charAt(0)) || rest.includes('&#'),
    );
    yield;
    return [...regions.all(), ...inBlock(text), ...plain, ...marked];
  };
}

/** Each property whose name or texts match. Of properties that cannot be parsed, all, if any of them does. */
export function inProperties(pattern: RegExp): QuickFinder {
  return (text) => {
    const frontmatter = findFrontmatter(text);
    if (!frontmatter) return [];
    const { values, error } = readProperties(text, frontmatter);
    const properties = Object.entries(values).map(([name, value]) =>
      runAtOnce(stringsIn({ [name]: value })).join('\n'),
    );
    const unparsed = error === undefined ? [] : [decodeEscapes(text.slice(frontmatter.start, frontmatter.end))];
    return [...properties, ...unparsed].filter((property) => pattern.test(property));
  };
}

export function decodeEscapes(yaml: string): string {
  return yaml.replace(/\\(?:x[\da-f]{2}|u[\da-f]{4}|U[\da-f]{8}|\r?\n\s*|[nr])/gi, (escape) =>
    /^\\[xu]/i.test(escape) ? String.fromCharCode(parseInt(escape.slice(2), 16)) : /^\\[nr]/.test(escape) ? '\n' : '',
  );
}

/** Each text value, and each name followed by its value. */
export function* stringsIn(root: unknown): Steps<string[]> {
  const strings: string[] = [];
  const waiting: [string, unknown][] = [['', root]];
  for (const [name, value] of waiting) {
    if (typeof value === 'string') strings.push(`${name}:\n${value}`);
    else if (typeof value === 'object' && value !== null) {
      strings.push(name);
      for (const [key, item] of Object.entries(value)) waiting.push([Array.isArray(value) ? '' : key, item]);
      yield;
    }
  }
  return strings;
}

/** Joins stretches of code that overlap: a region lasts until all that opened in it have closed. */
class Regions {
  private readonly found: string[] = [];
  private readonly pending = new Map<string, number>();
  private start = 0;

  constructor(private readonly text: string) {}

  open(key: string, length: number, at: number): void {
    if (this.pending.size === 0) this.start = at;
    this.pending.set(key, Math.max(length, this.pending.get(key) ?? 0));
  }

  close(key: string, length: number, end: number): void {
    if (length < (this.pending.get(key) ?? Infinity)) return;
    this.pending.delete(key);
    if (this.pending.size === 0) this.found.push(this.text.slice(this.start, end));
  }

  all(): string[] {
    return this.pending.size === 0 ? this.found : [...this.found, this.text.slice(this.start)];
  }
}
