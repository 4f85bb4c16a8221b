import { LIMITS } from '../../base/limits';
import { oneLine, tableHead, tableRow, withRemarks, type Rendering } from '../markdown';
import { isList, type List, type Value } from '../values';
import type { DataviewContext } from './context';
import type { Item } from './list-item';
import type { Answer, Result } from './run';
import { shownText, toText } from './spelling';
import { fileLink } from './values';

/** An answer as Dataview draws it: a table, a list, or tasks under their groups. */
export async function renderAnswer(answer: Answer): Promise<Rendering> {
  const { query, type, headers, total } = answer;
  const results: Result[] = [];
  await answer.rows(0, (result) => results.push(result) < LIMITS.renderedRows);
  const lineOf = type === 'TASK' ? taskLines(results, query) : type === 'TABLE' ? tableLine(query) : listLine(query);
  const lines = type === 'TABLE' && headers.length > 0 ? [tableHead(headers)] : [];
  let [count, used] = [0, 0];
  await query.budget.each(results, (result) => {
    if (used >= LIMITS.renderedCharacters) return;
    const line = lineOf(result);
    count++;
    used += line.length;
    if (line !== '') lines.push(line);
  });
  const markdown = withRemarks(lines.join('\n'), count, total, answer.warnings);
  return { markdown, shown: answer.shown };
}

function tableLine(query: DataviewContext): (result: Result) => string {
  return ({ cells }) => tableRow(cells.map((cell) => shownText(cell, query)));
}

/** A list after the note's link or the group's key becomes items under it. */
function listLine(query: DataviewContext): (result: Result) => string {
  const text = (value: Value) => oneLine(shownText(value, query));
  return ({ cells: [first = null, second] }) => {
    if (second === undefined) return `- ${text(first)}`;
    if (!isList(second)) return `- ${text(first)}: ${text(second)}`;
    return [`- ${text(first)}:`, ...second.map((item) => `  - ${text(item)}`)].join('\n');
  };
}

/**
 * Each task comes with all the items under it, matching or not, and so is not listed again by itself. Dataview lets the
 * owner click a task to reach its note; here a link to the note follows it.
 */
function taskLines(results: readonly Result[], query: DataviewContext): (result: Result) => string {
  const titleOf = (keys: List) => keys.map((key) => oneLine(shownText(key, query))).join(' > ');
  const listed = new Map(results.map(({ task, cells }) => [task?.item.item, cells]));
  const withChildren = (item: Item, text: string, indent: string): string[] => [
    `${indent}- ${item.item.task ? `[${item.item.task.status}] ` : ''}${oneLine(text)}`,
    ...item.children().flatMap((child) => withChildren(child, child.text(), `${indent}  `)),
  ];
  let lastTitle = '';
  return ({ task, cells }) => {
    if (!task) return '';
    const title = titleOf(cells);
    for (let above = task.item.item.parent; above; above = above.parent) {
      const keys = listed.get(above);
      if (keys && titleOf(keys) === title) return '';
    }
    const visual = task.row.get('visual') ?? task.item.text();
    const source = toText(fileLink(task.item.entry), query);
    const lines = withChildren(task.item, `${shownText(visual, query)} (${source})`, '');
    if (title !== lastTitle) lines.unshift('', `#### ${(lastTitle = title)}`, '');
    return lines.join('\n');
  };
}
