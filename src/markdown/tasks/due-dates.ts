// Due dates that are no field of the Tasks plugin: a Kanban card's, and one that is written amid a task's words.
import moment from 'moment';
import { parser } from '../blocks';
import { lineEnd, nextLineStart } from '../lines';
import type { Note, Span } from '../note';
import { BOARD_SETTINGS, isBoard } from '../sections';
import { dayIn, ISO_DAY } from './days';

/** Spans the date with its marks. */
export interface DueDate extends Span {
  /** As YYYY-MM-DD. */
  day: string;
  /** What stands in the span once the date is another. */
  rewrite(day: string): string;
}

const AMID_WORDS =
  /[[(]due:: *(?:\[\[)?(\d{4}-\d\d-\d\d)(?:\]\])? *[\])]|(?:📅|📆|🗓|\bdue::?)\uFE0F? *(?:\[\[)?(\d{4}-\d\d-\d\d)(?:\]\])?/iu;

export function dueAmidWords(text: string): DueDate | undefined {
  const match = AMID_WORDS.exec(text);
  if (!match) return undefined;
  const [whole, bracketed, bare] = match;
  const day = bracketed ?? bare ?? '';
  return { day, start: match.index, end: match.index + whole.length, rewrite: (next) => whole.replace(day, next) };
}

/** The dates on the cards of one Kanban board: `@{2031-03-04}`, or a link to that day's note. */
export class BoardDates {
  private readonly trigger: string;
  private readonly format: string;
  private readonly pattern: RegExp;

  /** `defaults` are the settings that hold where the board has none of its own. */
  static of(text: string, note: Note, defaults: () => object): BoardDates | undefined {
    if (!isBoard(note)) return undefined;
    return new BoardDates({ ...defaults(), ...note.properties, ...boardSettings(text) });
  }

  private constructor(settings: Record<string, unknown>) {
    const setting = (key: string): string =>
      typeof settings[key] === 'string' ? settings[key].slice(0, 100).trim() : '';
    this.trigger = setting('date-trigger').replace(/\s/g, ' ') || '@';
    this.format = setting('date-format') || ISO_DAY;
    const date = '([^{}[\\]\\n]{1,100})';
    const forms = `\\{${date}\\}|\\[\\[${date}\\]\\]|\\[${date}\\]\\([^()\\n]{0,1024}\\)`;
    this.pattern = new RegExp(`(?<!\\S)${parser.utils.escapeRE(this.trigger)}(?:${forms})`);
  }

  /** The date of the card whose text begins at `start`. It may stand on any line of the card. */
  find(text: string, start: number): DueDate | undefined {
    let end = lineEnd(text, start);
    for (let next = nextLineStart(text, end); continuesCard(text, next); next = nextLineStart(text, end))
      end = lineEnd(text, next);
    const match = this.pattern.exec(text.slice(start, end));
    if (!match) return undefined;
    const [whole, braced, wiki, linked] = match;
    const written = braced ?? wiki ?? linked ?? '';
    const day = dayIn(written, [this.format, ISO_DAY]);
    if (day === undefined) return undefined;
    return {
      day,
      start: start + match.index,
      end: start + match.index + whole.length,
      rewrite: (next) => (braced === undefined ? `${this.trigger}[[${this.spell(next)}]]` : this.write(next)),
    };
  }

  write(day: string): string {
    return `${this.trigger}{${this.spell(day)}}`;
  }

  private spell(day: string): string {
    return moment(day, ISO_DAY, 'en').locale(moment.locale()).format(this.format).replace(/\s/g, ' ');
  }
}

/** Whether the line at `start` is indented, and is no list item of its own. */
function continuesCard(text: string, start: number): boolean {
  const line = text.slice(start, lineEnd(text, start));
  return /^[ \t]/.test(line) && !/^(?:>|(?:[-*+]|\d+[.)])\s)/.test(line.trimStart());
}

/** Settings that cannot be read count as none: the cards are still there. */
function boardSettings(text: string): object {
  const start = text.lastIndexOf(BOARD_SETTINGS);
  const block = start < 0 ? '' : text.slice(start);
  try {
    return JSON.parse(block.slice(block.indexOf('{'), block.lastIndexOf('}') + 1)) as object;
  } catch {
    return {};
  }
}
