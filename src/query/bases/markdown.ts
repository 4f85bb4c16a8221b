import { LIMITS } from '../../base/limits';
import { shownName } from '../../base/paths';
import type { Entry } from '../../index/entry';
import type { Environment } from '../context';
import { linkTo, shortLinkText, spellLink } from '../link-text';
import { oneLine, tableHead, tableRow, withRemarks, type Rendering } from '../markdown';
import { toText, type Json, type Spelling } from '../output';
import { FileValue, LinkValue, TagValue } from '../values';
import { refine, type Plan } from './plan';
import { columnKey, runQuery } from './run';

const spelling: Spelling = (value, budget) => {
  if (value instanceof TagValue) return `#${value.name}`;
  if (value instanceof FileValue) return shortLinkText(linkTo(value.entry));
  return value instanceof LinkValue ? shortLinkText(value) : toText(value, budget);
};

/** A view of a base as a table, whatever its type; a grouped one as a table for each group. */
export async function renderView(view: Plan, environment: Environment, self: Entry): Promise<Rendering> {
  const plan = refine(view, { columns: view.columns.length === 0 ? ['file.name'] : undefined });
  const shown: string[] = [];
  const onShown = (path: string) => shown.push(path);
  const options = { self, spelling, onShown, limit: LIMITS.renderedRows, characters: LIMITS.renderedCharacters };
  const { rows, total, groups, summaries, warnings } = await runQuery(plan, environment, options);
  const titleOf = (id: string) =>
    plan.titles?.get(id) ?? plan.titles?.get(`note.${id}`) ?? id.replace(/^(note|formula)\./, '');
  const lines = rows.map((row) =>
    tableRow(plan.columns.map((term) => (term.text === 'file.name' ? linkToRow(row) : cellText(row[columnKey(term)])))),
  );
  const table = (count: number) =>
    [tableHead(plan.columns.map(({ text }) => titleOf(text))), ...lines.splice(0, count)].join('\n');
  const summed = (results: Json | undefined) =>
    Object.entries(results ?? {}).map(([id, result]) => oneLine(`${titleOf(id)}, ${cellText(result as Json)}`));

  const blocks = groups?.flatMap((group) => [
    `#### ${oneLine(cellText(group.value)) || 'None'}`,
    table(Number(group.count)),
    ...summed(group.summaries),
  ]) ?? [table(rows.length)];
  const overall = summed(summaries).map((line) => (groups ? `In all: ${line}` : line));
  return {
    markdown: withRemarks([...blocks, ...overall].join('\n\n'), rows.length, total, warnings),
    shown,
  };
}

function linkToRow({ path }: Record<string, Json>): string {
  return spellLink(cellText(path), undefined, shownName(cellText(path)));
}

function cellText(value: Json = null): string {
  if (value === null || typeof value !== 'object') return String(value ?? '');
  if (Array.isArray(value)) return value.map(cellText).join(', ');
  return Object.entries(value)
    .map(([key, item]) => `${key}: ${cellText(item)}`)
    .join(', ');
}
