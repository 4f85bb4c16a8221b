import { GateError, invalidArgument } from '../base/errors';
import { LIMITS } from '../base/limits';
import { Needle } from './needle';
import { FIELDS, requiredNeedles, type Comparison, type Field, type Query } from './query';
import { compileRegex } from './regex';

const OPERATOR = new RegExp(`(${FIELDS.join('|')}|match-case|ignore-case):`, 'iy');
const OR = /OR(?=[\s("]|$)/y;
const PHRASE = /"((?:\\.|[^"\\])*)"/sy;
const REGEX = /\/((?:\\.|\[(?:\\.|[^\]\\])*\]|[^/\\[])+)\/([gimsu]+(?![^\s)\]]))?/sy;
const WIKILINK = /!?\[\[[^[\]]+\]\]/y;
const COMPARISON = /([<>]=?)\s*/y;
/** An unquoted word, by what it is matched against. A property's name may hold spaces. */
const WORDS = {
  text: /[^\s()"]+/y,
  name: /[^\s()":\]]+(?: +(?!OR[\s("])[^\s()":\]]+)*/y,
  value: /[^\s()"\]]+/y,
};
/** What a sentence, or a note's file name, puts around a word. */
const AROUND_WORD = /^[¿¡'‘“`*]+|(?:\.md)?[.,;:!?'’”`*。、，！？]*$/gi;

interface Context {
  depth: number;
  matchCase: boolean;
  within?: Field | 'name' | 'value';
}

/** Parses Obsidian's search syntax. An error gives the `position` of the fault, counted from 1. */
export function parseQuery(source: string): Query {
  if (source.length > LIMITS.queryLength) {
    throw new GateError('too_large', `A query holds at most ${LIMITS.queryLength} characters.`);
  }
  if (source.trim() === '') throw invalidArgument('query is empty. Give words to search for, or use list.');
  return new Parser(source.toWellFormed()).parse();
}

class Parser {
  private at = 0;
  private regexSize = 0;

  constructor(private readonly source: string) {}

  parse(): Query {
    const query = this.alternatives({ depth: 0, matchCase: false });
    if (this.at < this.source.length) throw this.fault('this ) closes nothing. Put it in quotes to search for it.');
    return query;
  }

  private alternatives(context: Context): Query {
    const parts = [this.sequence(context)];
    while (this.take(OR)) parts.push(this.sequence(context));
    return join('or', parts);
  }

  private sequence(context: Context): Query {
    const parts = [this.operand(context)];
    while (!this.atEnd(context)) parts.push(this.operand(context));
    return join('and', parts);
  }

  /** Skips spaces, and tells whether the sequence is over. */
  private atEnd({ within }: Context): boolean {
    this.take(/\s+/y);
    const next = this.source[this.at];
    if (next === undefined || next === ')' || this.peek(OR)) return true;
    return next === ']' ? within === 'name' || within === 'value' : next === ':' && within === 'name';
  }

  private operand(outer: Context): Query {
    if (this.atEnd(outer)) throw this.fault('a word, a "phrase" or a (group) is missing here.');
    if (outer.depth > LIMITS.nesting) throw this.fault(`it nests more than ${LIMITS.nesting} deep.`, 'too_large');
    const context = { ...outer, depth: outer.depth + 1 };
    const start = this.at;
    if (this.take(context.within === 'value' ? /-(?![\s\d)\]-]|$)/y : /-(?![\s)\]-]|$)/y)) {
      return { kind: 'not', query: this.operand(context) };
    }
    if (this.take(/\(/y)) return this.closed(this.alternatives(context), ')', start);
    const link = this.take(WIKILINK);
    if (link) return { kind: 'text', needle: new Needle(link[0], true, context.matchCase) };
    const inProperty = context.within === 'name' || context.within === 'value';
    if (!inProperty && this.take(/\[/y)) return this.closed(this.property(context), ']', start);
    const operator = this.peek(OPERATOR)?.[1]?.toLowerCase();
    if (operator?.endsWith('-case') || (operator && !inProperty)) return this.operator(operator, context);
    if (this.peek(/\/\S/y)) return this.regex(context);
    const comparison = context.within === 'value' && (this.take(COMPARISON)?.[1] as Comparison | undefined);
    if (comparison) return { kind: 'compare', comparison, operand: this.phrase() ?? this.word(context) };
    return this.text(context);
  }

  private closed(query: Query, bracket: string, start: number): Query {
    if (this.source[this.at++] === bracket) return query;
    this.at = start;
    throw this.fault(`this ${this.source[start]} has no closing ${bracket}. Put it in quotes to search for it.`);
  }

  private operator(name: string, context: Context): Query {
    this.take(OPERATOR);
    const field = FIELDS.find((known) => known === name);
    if (!field) return this.operand({ ...context, matchCase: name === 'match-case' });
    const query = this.operand({ ...context, within: field });
    return { kind: 'field', field, query, required: requiredNeedles(query) };
  }

  private property(context: Context): Query {
    const name = this.alternatives({ ...context, within: 'name' });
    if (!this.take(/:\s*/y) || this.peek(/\]/y)) return { kind: 'property', name };
    return { kind: 'property', name, value: this.alternatives({ ...context, within: 'value' }) };
  }

  private regex({ matchCase }: Context): Query {
    const [whole, source = '', flags = ''] = this.peek(REGEX) ?? [];
    if (!whole) throw this.fault('this regular expression has no closing /. Put it in quotes to search for a slash.');
    try {
      const regex = compileRegex(source.normalize('NFC'), [...new Set(`${flags}m${matchCase ? '' : 'i'}`)].join(''));
      this.regexSize += regex.size;
      if (this.regexSize > LIMITS.regexInstructions) {
        throw new GateError('too_large', 'its regular expressions together are too large.');
      }
      this.at += whole.length;
      return { kind: 'regex', regex };
    } catch (error) {
      throw error instanceof GateError ? this.fault(error.message, error.code) : error;
    }
  }

  private text(context: Context): Query {
    const phrase = this.phrase();
    let text = phrase ?? this.word(context);
    const { within, matchCase } = context;
    if (within === 'tag') text = text.replace(/^#/, '');
    else if (within === 'path') text = text.replaceAll('\\', '/');
    else if (phrase === undefined && within === 'value' && text === 'null') return { kind: 'null' };
    else if (phrase === undefined && within !== 'file' && within !== 'name') {
      text = text.replace(AROUND_WORD, '') || text;
    }
    return { kind: 'text', needle: new Needle(text, phrase !== undefined, matchCase) };
  }

  private phrase(): string | undefined {
    if (this.source[this.at] !== '"') return undefined;
    const phrase = this.take(PHRASE)?.[1];
    if (phrase === undefined) throw this.fault('this quote is never closed. Inside a phrase, write a quote as \\".');
    return phrase.replace(/\\(["\\])/g, '$1');
  }

  private word({ within }: Context): string {
    const word = this.take(within === 'name' || within === 'value' ? WORDS[within] : WORDS.text);
    if (!word) throw this.fault('a value is missing here.');
    return word[0];
  }

  private peek(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.at;
    return pattern.exec(this.source);
  }

  private take(pattern: RegExp): RegExpExecArray | null {
    const match = this.peek(pattern);
    this.at += match?.[0].length ?? 0;
    return match;
  }

  private fault(reason: string, code: GateError['code'] = 'invalid_argument'): GateError {
    const position = this.at + 1;
    const rest = this.source.slice(this.at, this.at + 20).toWellFormed();
    const place = rest ? `at character ${position}, ${JSON.stringify(rest)}` : 'at its end';
    return new GateError(code, `The query goes wrong ${place}: ${reason}`, { position });
  }
}

function join(kind: 'and' | 'or', parts: Query[]): Query {
  const [first] = parts;
  if (first && parts.length === 1) return first;
  return { kind, parts: parts.flatMap((part) => (part.kind === kind ? part.parts : [part])) };
}
