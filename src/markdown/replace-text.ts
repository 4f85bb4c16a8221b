import { GateError, invalidArgument } from '../base/errors';
import { LIMITS } from '../base/limits';
import { mapInSteps, type Steps } from '../base/pace';
import { canvasFields, isCardText } from './canvas-edit';
import { choose, quote, shorten } from './choose';
import { findText } from './find-text';
import { keepingProperties } from './frontmatter';
import { lineAt, lineBreakAt, lineEnd, nextLineStart, shifted, splice, type Splice, withLineBreaks } from './lines';
import type { Span } from './note';
import { sideEffect } from './structure';

export interface ReplaceOptions {
  all?: boolean;
  occurrence?: number;
  /** False for a file in which headings and block ids mean nothing. */
  isMarkdown?: boolean;
}

/** Replaces exact text. It is refused if that would make or undo a heading or block id outside that text. */
export function* replaceText(
  text: string,
  oldText: string,
  newText: string,
  options: ReplaceOptions = {},
): Steps<string> {
  const splices = yield* replacements(text, oldText, newText, options);
  yield;
  const result = splice(text, splices);
  if (options.isMarkdown === false) return result;
  yield;
  keepingProperties(text, result);
  const effect = yield* sideEffect(text, result, splices);
  if (effect === undefined) return result;
  throw invalidArgument(
    `This would also ${effect}. Close what new_text opens, add a blank line, or take that line into old_text.`,
  );
}

/** Replaces text in the cards and labels of a canvas, as `read` shows it. Undefined when none of them holds it. */
export function* replaceInCards(
  json: string,
  oldText: string,
  newText: string,
  options: ReplaceOptions,
): Steps<string | undefined> {
  const fields = (yield* canvasFields(json)).filter((field) => isCardText(field) || field.key === 'label');
  // The cards are searched as one text, so that occurrences count across them. No match spans the NUL between two.
  const joined = fields.map(({ value }) => value).join('\0');
  if (oldText === '' || oldText.includes('\0') || (yield* findText(joined, oldText)).length === 0) return undefined;
  const splices = yield* replacements(joined, oldText, newText, options);
  let [start, next] = [0, 0];
  const changes = yield* mapInSteps(fields, (field) => {
    const first = next;
    while ((splices[next]?.end ?? Infinity) <= start + field.value.length) next++;
    const own = shifted(splices.slice(first, next), -start);
    start += field.value.length + 1;
    return field.inJson(own);
  });
  return splice(json, changes.flat());
}

function* replacements(
  text: string,
  oldText: string,
  newText: string,
  { all, occurrence }: ReplaceOptions,
): Steps<Splice[]> {
  if (oldText === '') throw invalidArgument('old_text is empty. Give the text to replace, or use append.');
  if (!oldText.isWellFormed()) throw invalidArgument('old_text holds half of a surrogate pair.');
  if (all && occurrence !== undefined) throw invalidArgument('Give all or occurrence, not both.');
  const found = yield* findText(text, oldText);
  if (found.length === 0) {
    throw invalidArgument(`The text ${quote(oldText)} is not in the file. Read it again and copy old_text exactly.`);
  }
  const apart = withoutOverlaps(found);
  const describe = ({ start }: Span) => ({
    line: lineAt(text, start),
    text: shorten(text.slice(start, lineEnd(text, start))),
  });
  const remedy = ', set all, or make old_text longer';
  const chosen = all
    ? apart
    : [choose(apart.length > 1 ? apart : found, occurrence, `The text ${quote(oldText)}`, remedy, describe)];
  if (chosen.length * newText.length > LIMITS.fileBytes) {
    throw new GateError('too_large', `The result would be larger than ${LIMITS.fileBytes} bytes.`);
  }

  const [withLf, withCrlf] = [withLineBreaks(newText, '\n'), withLineBreaks(newText, '\r\n')];
  let replacement = withLf;
  let nextLine = 0;
  return yield* mapInSteps(chosen, ({ start, end }) => {
    if (start >= nextLine) {
      nextLine = nextLineStart(text, start);
      replacement = lineBreakAt(text, start) === '\n' ? withLf : withCrlf;
    }
    return { start, end, text: replacement };
  });
}

function withoutOverlaps(spans: Span[]): Span[] {
  const apart: Span[] = [];
  for (const span of spans) if (span.start >= (apart.at(-1)?.end ?? 0)) apart.push(span);
  return apart;
}
