import { isCollection, isPair, isScalar, parseDocument, visit } from 'yaml';
import { LIMITS } from '../base/limits';
import type { Steps } from '../base/pace';
import { extensionOf } from '../base/paths';
import { toNfc } from '../base/unicode';
import { walkBlocksInSteps } from './blocks';
import { bodyStartOf } from './frontmatter';
import { lineEnd, nextLineStart, shifted, splice, type Splice } from './lines';
import type { Note, Span } from './note';
import { scalarSplice } from './yaml-write';

/** Each gives the new spelling of a name that a base uses, or undefined to keep it. */
export interface BaseRenames {
  property?(name: string): string | undefined;
  /** Without its `#`. */
  tag?(name: string): string | undefined;
  /** What stands between the brackets of a wikilink. */
  link?(address: string): string | undefined;
  folder?(path: string): string | undefined;
}

const BASE_FENCE = /^(?:`{3,}|~{3,})[ \t]*base[ \t]*$/i;
const EXPRESSION = /^(?:(?:views\/)?filters(?:\/|$)|(?:formulas|summaries)\/)/;
const PROPERTY_VALUE = /^views\/(?:order|groupBy|(?:sort|groupBy)\/(?:property|column))$/;
const PROPERTY_KEY = /^(?:properties|display|views\/(?:summaries|columnSize))$/;

const WORD = String.raw`[\p{L}_$][\p{L}\p{M}\p{N}_$]*`;
const IDENTIFIER = new RegExp(`^${WORD}$`, 'u');
/** A string, a regular expression, a number, a bracket, or a word with any more that hyphens join to it. */
const TOKEN = new RegExp(
  String.raw`"(?:[^"\\]|\\.)*"?|'(?:[^'\\]|\\.)*'?|\/(?<=(?:^|[(,!&|=])\s{0,9}\/)(?:[^/\\]|\\.)+\/?\w*|\d\w*|[()]|${WORD}(?:-[\p{L}\p{M}\p{N}_]+)*`,
  'gsu',
);
const RESERVED = new Set('note file formula this true false null value values index acc'.split(' '));
const PROPERTY_OWNER = /(?:(?<![\w.])(?:this\.note|note|this)|\.properties)$/;
const TAKES_TAGS = /\b(?:hasTag|taggedWith|tags(?:["']\])?\)?\.contains(?:Any|All)?)$/;
const TAKES_FOLDER = /\b(?:inFolder\(|file\.(?:folder|path)\.startsWith\(|file\.folder\s*[=!]=)$/;
const TAKES_LINK = /(?:(?<![\w.])(?:link|file)|\.hasLink)$/;

/** Whether the file is a base, or a note with one in a code block. */
export function holdsBase({ path, note }: { path: string; note: Note }): boolean {
  return note.holdsBase === true || extensionOf(path) === 'base';
}

/** Whether a fenced block, which starts at this offset, is a base. */
export function isBaseFence(text: string, start: number): boolean {
  return BASE_FENCE.test(text.slice(start, lineEnd(text, start)));
}

/** The changes that rename things in a `.base` file, or in the `base` blocks of a note. Invalid YAML is left alone. */
export function* baseSplices(text: string, isBaseFile: boolean, renames: BaseRenames): Steps<Splice[]> {
  if (isBaseFile) return yamlSplices(text, renames);
  const splices: Splice[] = [];
  if (!/(?:```|~~~)[ \t]*base/i.test(text)) return splices;
  yield* walkBlocksInSteps(text, bodyStartOf(text), ({ type, start, end }) => {
    if (type !== 'fence' || !isBaseFence(text, start)) return;
    const first = nextLineStart(text, start);
    // The marks of a surrounding callout become an indent of the same width, so offsets stay as they are.
    const quoted = /^[ \t]*>/.test(text.slice(first, first + 40));
    const lines = text.slice(first, end).replace(/(?<=\n)[ \t>]*[`~]{3,}[ \t]*$/, '');
    const yaml = quoted ? lines.replace(/^[ \t>]+/gm, (marks) => marks.replaceAll('>', ' ')) : lines;
    splices.push(...shifted(yamlSplices(yaml, renames), first));
  });
  return splices;
}

function yamlSplices(yaml: string, renames: BaseRenames): Splice[] {
  const splices: Splice[] = [];
  const document = yaml.length > LIMITS.baseCharacters ? undefined : parseDocument(yaml, { uniqueKeys: false });
  if (!document || document.errors.length > 0) return splices;
  visit(document, {
    Scalar(role, { value, range, type }, ancestors) {
      if (typeof value !== 'string' || !range) return;
      const keys = ancestors.filter(isPair).map(({ key }) => (isScalar(key) ? String(key.value) : ''));
      const where = keys.slice(0, role === 'key' ? -1 : undefined).join('/');
      const [start, end] = range;
      let changed: string | undefined;
      if (role !== 'key' && EXPRESSION.test(where)) {
        if (type?.startsWith('BLOCK')) {
          const first = nextLineStart(yaml, start);
          return void splices.push(...shifted(expressionSplices(yaml.slice(first, end), renames), first));
        }
        changed = splice(value, expressionSplices(value, renames));
      } else if (role === 'key' ? PROPERTY_KEY.test(where) : PROPERTY_VALUE.test(where) || isViewOption(where, value))
        changed = renamedId(value, renames);
      if (changed === undefined || changed === value) return;
      const inFlow = ancestors.some((node) => isCollection(node) && node.flow);
      splices.push(scalarSplice(yaml, { start, end, value, quoting: type }, changed, inFlow ? 'flow' : 'block'));
    },
  });
  return splices;
}

/** Such as `image: note.cover`. Each kind of view has its own. */
function isViewOption(where: string, value: string): boolean {
  return /^views\/(?!name$)[^/]+$/.test(where) && value.startsWith('note.');
}

/** Outside expressions a property is `name` or `note.name`, whatever characters the name holds. */
function renamedId(id: string, renames: BaseRenames): string | undefined {
  const [prefix = ''] = /^(?:note|property|file|formula)\./.exec(id) ?? [];
  const name = prefix === 'file.' || prefix === 'formula.' ? undefined : renames.property?.(id.slice(prefix.length));
  return name && (prefix || (name.includes('.') ? 'note.' : '')) + name;
}

function expressionSplices(source: string, renames: BaseRenames): Splice[] {
  const splices: Splice[] = [];
  /** What stands before each bracket that is open. */
  const callees: string[] = [];
  const around = ({ start, end }: Span): [string, string] => [
    source.slice(Math.max(0, start - 64), start).trimEnd(),
    source.slice(end, end + 64).trimStart(),
  ];
  const renameWord = (name: string, start: number): boolean => {
    const end = start + name.length;
    const [before, after] = around({ start, end });
    const dotted = before.endsWith('.');
    const isProperty = dotted
      ? PROPERTY_OWNER.test(before.slice(0, -1)) && !/^this\.(?:file|note)$/.test(before.slice(-5) + name)
      : !RESERVED.has(name);
    const fresh = isProperty && !/^[(:]/.test(after) ? renames.property?.(name) : undefined;
    if (fresh === undefined) return false;
    if (IDENTIFIER.test(fresh) && !RESERVED.has(fresh)) splices.push({ start, end, text: fresh });
    else if (dotted) splices.push({ start: source.lastIndexOf('.', start), end, text: `[${JSON.stringify(fresh)}]` });
    else splices.push({ start, end, text: `note[${JSON.stringify(fresh)}]` });
    return true;
  };
  for (const { 0: token, index: start } of source.matchAll(TOKEN)) {
    const span = { start, end: start + token.length };
    const mark = token.charAt(0);
    if (token === '(') callees.push(around(span)[0]);
    else if (token === ')') callees.pop();
    else if (mark === '"' || mark === "'") {
      const fresh = renamedString(
        token.slice(1, -1).replace(/\\(.)/g, '$1'),
        callees.at(-1) ?? '',
        around(span),
        renames,
      );
      if (fresh !== undefined)
        splices.push({ ...span, text: mark + fresh.replaceAll('\\', '\\\\').replaceAll(mark, `\\${mark}`) + mark });
    } else if (IDENTIFIER.test(mark) && !renameWord(token, start) && token.includes('-')) {
      // `end-start` is a subtraction, unless it is the very name that is sought.
      for (const word of token.matchAll(/[^-]+/g)) renameWord(word[0], start + word.index);
    }
  }
  return splices;
}

function renamedString(
  text: string,
  callee: string,
  [before, after]: [string, string],
  renames: BaseRenames,
): string | undefined {
  const wikilink = /^\[\[(.+)\]\]$/.exec(text)?.[1];
  if (wikilink !== undefined) {
    const address = renames.link?.(toNfc(wikilink));
    return address && `[[${address}]]`;
  }
  if (TAKES_FOLDER.test(before) && !after.startsWith('+')) return renames.folder?.(toNfc(text));
  // A string that is only a part of an argument, as in `link("Daily/" + date)`, is not a name.
  if (!/[(,[]$/.test(before) || !/^[),\]]/.test(after)) return undefined;
  if (before.endsWith('[') ? PROPERTY_OWNER.test(before.slice(0, -1)) : callee.endsWith('.hasProperty'))
    return renames.property?.(text);
  if (TAKES_LINK.test(callee) && before.endsWith('(')) return renames.link?.(toNfc(text));
  const tag = TAKES_TAGS.test(callee) ? renames.tag?.(text.replace(/^#/, '')) : undefined;
  return tag && (text.startsWith('#') ? `#${tag}` : tag);
}
