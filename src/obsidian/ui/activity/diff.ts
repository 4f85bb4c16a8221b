import type { ChangeSummary, Difference, FileDifference, Piece, Problem, Row, Work } from '../../../owner/api';
import { fixedList, PagedList } from '../parts/list';
import type { Ui } from '../ui';
import { quoted, touchTitle } from '../words';

const ROW_LENGTH = 1000;
const PART = new RegExp(`[^]{1,${ROW_LENGTH}}`, 'gu');
const TAGS = { added: 'ins', removed: 'del' } as const;

/** A long line goes on in the next row. Nothing is cut, as the owner must be able to read all that they accept. */
function shortRows(row: Row): Row[] {
  const rows: Row[] = [{ ...row, pieces: [] }];
  let length = 0;
  for (const { text, mark } of row.pieces) {
    for (const part of text.match(PART) ?? []) {
      if ((length += part.length) > ROW_LENGTH) {
        rows.push({ mark: row.mark, pieces: [] });
        length = part.length;
      }
      rows.at(-1)?.pieces.push({ text: part, mark });
    }
  }
  return rows;
}

function drawPieces(el: HTMLElement, pieces: Piece[]): void {
  for (const { text, mark } of pieces) el.createEl(mark ? TAGS[mark] : 'span', { text });
}

function drawLine(el: HTMLElement, { line, mark, pieces }: Row): void {
  if (line !== undefined && line > 1)
    el.createDiv({ cls: 'vault-gate-place', text: `From line ${line.toLocaleString()}` });
  drawPieces(el.createDiv(`vault-gate-line${mark ? ` is-${mark}` : ''}`), pieces);
}

function drawProperty(el: HTMLElement, { name = '', mark, pieces }: Row): void {
  drawPieces(el.createDiv('vault-gate-property-name'), [{ text: name, mark }]);
  const shown = pieces.map((piece) => ({ ...piece, text: piece.text || 'empty' }));
  drawPieces(el.createDiv('vault-gate-property-values'), shown);
}

export function drawDifference(ui: Ui, parent: HTMLElement, { properties, lines, remark }: Difference): void {
  if (remark) parent.createDiv({ cls: 'vault-gate-detail', text: remark });
  if (properties.length > 0) {
    parent.createDiv({ cls: 'vault-gate-place', text: 'Properties' });
    fixedList(ui, parent, properties, { label: 'Properties', cls: 'vault-gate-properties', row: drawProperty });
  }
  if (lines.length > 0)
    fixedList(ui, parent, lines.flatMap(shortRows), { label: 'Lines', cls: 'vault-gate-diff-lines', row: drawLine });
}

/** Says what the colours mean. */
export function drawLegend(parent: HTMLElement): void {
  const el = parent.createDiv('vault-gate-detail vault-gate-legend');
  el.createEl('ins', { text: 'Green' });
  el.appendText(' is added. ');
  el.createEl('del', { text: 'Red' });
  el.appendText(' is removed.');
}

/** Why a proposal cannot be accepted, with both versions where two clash. */
export function drawProblem(parent: HTMLElement, { message, clash }: Problem): void {
  const el = parent.createDiv('vault-gate-alert vault-gate-problem');
  el.createDiv({ cls: 'vault-gate-title', text: `Cannot be accepted. ${message}` });
  if (!clash) return;
  const subject = clash.property === undefined ? 'The note' : quoted(clash.property);
  const version = (label: string, text: string): void => {
    el.createDiv({ cls: 'vault-gate-detail', text: label });
    el.createDiv({ cls: 'vault-gate-version', text: text || 'Nothing' });
  };
  version(`${subject} now has`, clash.current);
  if (clash.wanted === undefined) el.createDiv({ cls: 'vault-gate-detail', text: 'The agent would delete it.' });
  else version('The agent proposes', clash.wanted);
}

/** The differences of each file of a change or proposal. */
export function fileDifferences(ui: Ui, parent: HTMLElement, work: Work, titled: boolean): void {
  new PagedList<FileDifference>(ui, parent, (page) => ui.owner.differences(work, page), {
    label: 'Files',
    cls: 'vault-gate-diff-files',
    pageSize: 10,
    row: (el, file, row) => {
      if (titled || file.kind === 'move') el.createDiv({ cls: 'vault-gate-detail', text: touchTitle(file) });
      drawDifference(row, el, file);
    },
  }).refresh();
}

/** A part that is filled when it is first unfolded. */
export function folded(parent: HTMLElement, summary: string, fill: (el: HTMLElement) => void): void {
  const el = parent.createEl('details', 'vault-gate-diff');
  el.createEl('summary', { text: summary });
  el.addEventListener('toggle', () => fill(el), { once: true });
}

export function foldedDifferences(ui: Ui, parent: HTMLElement, { agent, id, fileCount }: ChangeSummary): void {
  folded(parent, 'Differences', (el) => fileDifferences(ui, el, { agent, id }, fileCount > 1));
}
