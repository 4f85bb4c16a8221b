import { isCollection, isPair, isScalar, isSeq, type Pair, type ParsedNode, type YAMLMap, type YAMLSeq } from 'yaml';
import {
  lineBreakAt,
  lineEnd,
  lineStart,
  nextLineStart,
  splice,
  type Splice,
  trimmedEnd,
  withLineBreaks,
} from './lines';
import { matchEnd } from './link-syntax';
import { afterName, inline, listItem, type YamlStyle, takesLines } from './yaml-write';

export type Property = Pair<ParsedNode, ParsedNode | null>;

const COLON = /\s*:/y;
const COMMA = /(?:\s|#[^\n]*\n)*,/y;
const KEEPS_BLANK_LINES = /[|>]\d?\+/y;
const AFTER_INDENT = /(?<=^[ \t]*)/my;
const SPACES = /[ \t]*/y;

/** Collects changes to the text of a YAML mapping, each as small as it can be. Offsets are those of one parse. */
export class YamlEditor {
  private readonly splices: Splice[] = [];
  private readonly removed = new Set<Property>();
  private readonly created: [string, unknown][] = [];
  private readonly style: YamlStyle;
  private readonly indent: string;
  /** That of the note's first list, so that new ones look alike. */
  private readonly listIndent: string;

  constructor(
    private readonly source: string,
    private readonly map: YAMLMap.Parsed | undefined,
    private readonly lineBreak: string,
  ) {
    const first = map?.items[0]?.key;
    this.style = !map?.flow ? 'block' : isScalar(first) && first.type === 'QUOTE_DOUBLE' ? 'json' : 'flow';
    this.indent = first ? this.indentAt(first.range[0]) : '';
    const list = map?.items.find(({ value }) => isSeq(value) && !value.flow)?.value;
    this.listIndent = list ? this.indentAt(list.range[0]) : `${this.indent}  `;
  }

  create(name: string, value: unknown): void {
    this.created.push([name, value]);
  }

  remove(property: Property): void {
    this.removed.add(property);
  }

  /** `old` is the present value: list items that stay keep their spelling and comments. */
  set(property: Property, value: unknown, old: unknown): void {
    const { source } = this;
    const node = property.value;
    const colon = matchEnd(COLON, source, property.key.range[1]);
    const end = this.endOf(property);
    if (!node || colon < 0) return this.put(end, end, `: ${inline(value, this.style)}`);

    const flow = isCollection(node) && node.flow === true;
    const onOwnLines = (isCollection(node) && !flow) || (isScalar(node) && node.type?.startsWith('BLOCK'));
    const keepsBrackets = flow && takesLines(old);
    const anchor = node.anchor ? ` &${node.anchor}` : '';
    const fits = this.style !== 'block' || (!onOwnLines && value !== null && (keepsBrackets || !takesLines(value)));
    if (fits) {
      const written = inline(value, this.style, isScalar(node) ? node.type : undefined);
      if (node.tag || node.range[0] >= end) this.put(colon, end, `${anchor} ${written}`);
      else this.put(node.range[0], end, written);
      return;
    }

    // A comment on the name's line stays there.
    const firstEnd = lineEnd(source, colon);
    const comment = onOwnLines || node.range[0] > firstEnd ? source.slice(colon, firstEnd).search(/\s#/) : -1;
    const headEnd = trimmedEnd(source, colon, comment < 0 ? Math.min(end, firstEnd) : colon + comment);
    const lines = Array.isArray(value) && value.length > 0 ? this.listLines(node, value, old, firstEnd) : undefined;
    const written = lines ?? afterName(value, `${this.indent}  `);
    this.put(colon, headEnd, anchor + (takesLines(value) ? '' : written));
    this.put(firstEnd, lineEnd(source, end), takesLines(value) ? written : '');
  }

  append(list: YAMLSeq.Parsed, items: unknown[]): void {
    if (list.flow) {
      const style = this.style === 'json' ? 'json' : 'flow';
      return this.extendFlow(
        list,
        list.items.at(-1),
        items.map((item) => inline(item, style)),
      );
    }
    const indent = this.indentAt(list.range[0]);
    const end = lineEnd(this.source, this.endOf(list));
    this.put(end, end, items.map((item) => listItem(item, indent)).join(''));
  }

  result(): string {
    const { source, map } = this;
    if (map?.flow) this.finishFlow(map);
    else {
      for (const property of this.removed) {
        this.put(lineStart(source, property.key.range[0]), nextLineStart(source, this.endOf(property)), '');
      }
      const lines = this.created.map(([name, value]) => {
        const indent = Array.isArray(value) ? this.listIndent : `${this.indent}  `;
        return `${this.indent}${inline(name, 'block')}:${afterName(value, indent)}\n`;
      });
      this.put(source.length, source.length, lines.join(''));
    }
    return splice(source, this.splices);
  }

  private listLines(node: ParsedNode, items: unknown[], old: unknown, firstEnd: number): string {
    const block = isSeq(node) && !node.flow;
    const indent = block ? this.indentAt(node.range[0]) : this.listIndent;
    const kept = new Map<string, string>();
    if (block && Array.isArray(old)) {
      let start = firstEnd;
      for (const [i, item] of node.items.entries()) {
        const end = lineEnd(this.source, this.endOf(item));
        kept.set(JSON.stringify(old[i]), this.source.slice(start, end));
        start = end;
      }
    } else if (isScalar(node) && old !== null && !node.tag && node.range[1] <= firstEnd) {
      kept.set(JSON.stringify(old), `\n${indent}- ${this.source.slice(node.range[0], node.range[1])}`);
    }
    return items.map((item) => kept.get(JSON.stringify(item)) ?? listItem(item, indent)).join('');
  }

  private finishFlow(map: YAMLMap.Parsed): void {
    const { source, style } = this;
    const lastKept = map.items.findLast((property) => !this.removed.has(property));
    const pairs = this.created.map(([name, value]) => `${inline(name, style)}: ${inline(value, style)}`);
    this.extendFlow(map, lastKept, pairs);
    for (const property of map.items) {
      const end = this.endOf(property);
      const comma = matchEnd(COMMA, source, end);
      if (property === lastKept && property !== map.items.at(-1)) {
        const last = matchEnd(SPACES, source, comma);
        this.put(comma - 1, source[last] === '#' ? comma : last, '');
      }
      if (!this.removed.has(property)) continue;
      const start = property.key.range[0];
      const after = matchEnd(SPACES, source, Math.max(end, comma));
      const alone = this.startsLine(start) && after === lineEnd(source, after);
      this.put(alone ? lineStart(source, start) : start, alone ? nextLineStart(source, after) : after, '');
    }
  }

  private extendFlow(collection: ParsedNode, last: ParsedNode | Property | undefined, items: string[]): void {
    if (items.length === 0) return;
    if (!last) return this.put(collection.range[0] + 1, collection.range[0] + 1, items.join(', '));
    const start = (isPair(last) ? last.key : last).range[0];
    const separator = this.startsLine(start) ? `,\n${this.indentAt(start)}` : ', ';
    const end = this.endOf(last);
    const afterColon = this.source[end - 1] === ':' ? ' ' : '';
    this.put(end, end, afterColon + items.map((item) => separator + item).join(''));
  }

  /** Where a node's own text ends, before any comment. */
  private endOf(node: ParsedNode | Property): number {
    if (isPair(node)) return this.endOf(node.value ?? node.key);
    // The blank lines after a `|+` scalar are part of its value.
    if (isScalar(node) && matchEnd(KEEPS_BLANK_LINES, this.source, node.range[0]) >= 0) {
      return lineEnd(this.source, lineStart(this.source, node.range[1] - 1));
    }
    const last = isCollection(node) && !node.flow ? node.items.at(-1) : undefined;
    return last ? this.endOf(last) : trimmedEnd(this.source, 0, node.range[1]);
  }

  private indentAt(offset: number): string {
    const start = lineStart(this.source, offset);
    return this.source.slice(start, matchEnd(SPACES, this.source, start));
  }

  private startsLine(offset: number): boolean {
    return matchEnd(AFTER_INDENT, this.source, offset) >= 0;
  }

  private put(start: number, end: number, text: string): void {
    const lineBreak = this.source === '' ? this.lineBreak : lineBreakAt(this.source, start);
    this.splices.push({ start, end, text: withLineBreaks(text, lineBreak) });
  }
}
