import { DropdownComponent, type Menu, type TAbstractFile, TFolder } from 'obsidian';
import { nameOf } from '../../../base/paths';
import { HOUR_MS } from '../../../base/time';
import type { NoteActivity, NotesSeen, PageRequest } from '../../../owner/api';
import { diskPath } from '../../disk-path';
import { openDialog } from '../parts/dialog';
import { PagedList, rowParts } from '../parts/list';
import { fillDropdown } from '../parts/rows';
import type { Ui } from '../ui';
import { agentName, byline, count, quoted, someOf, when } from '../words';

const PERIODS: [hours: string, text: string][] = [
  ['1', 'In the last hour'],
  ['24', 'In the last 24 hours'],
  ['168', 'In the last 7 days'],
  ['720', 'In the last 30 days'],
];

function drawCounts(el: HTMLElement, { reads, changes }: NoteActivity): void {
  const times = (number: number): string => (number > 1 ? ` ${number.toLocaleString()}×` : '');
  if (reads > 0) el.createSpan({ cls: 'vault-gate-badge mod-read', text: `Read${times(reads)}` });
  if (changes > 0) el.createSpan({ cls: 'vault-gate-badge mod-write', text: `Changed${times(changes)}` });
}

/** What the log cannot tell. */
function gapsOf({ unnamed, logStart }: NotesSeen, since: number): string[] {
  return [
    ...(unnamed > 0
      ? [`Long replies held ${count(unnamed, 'more note')}, which the log counts but does not name.`]
      : []),
    ...(logStart !== undefined && logStart > since ? [`The log starts on ${when(logStart)}.`] : []),
  ];
}

/** The notes that each agent read and changed in a period. */
export function noteList(ui: Ui, parent: HTMLElement, agent?: string): void {
  const period = new DropdownComponent(parent.createDiv('vault-gate-buttons vault-gate-filter'));
  fillDropdown(period, 'Period', PERIODS);
  period.setValue('24').onChange(() => list.restart());
  const totalsEl = parent.createDiv('vault-gate-totals');
  const fetch = async (page: PageRequest): Promise<NotesSeen> => {
    const since = Date.now() - Number(period.getValue()) * HOUR_MS;
    const report = await ui.owner.notesSeen({ ...page, agent, since });
    totalsEl.empty();
    for (const { agent: id, read, changed } of report.agents) {
      const text = `${agentName(ui.snapshot, id)} read ${count(read, 'note')} and changed ${changed.toLocaleString()}.`;
      totalsEl.createDiv({ cls: 'vault-gate-title', text });
    }
    for (const text of gapsOf(report, since)) totalsEl.createDiv({ cls: 'vault-gate-detail', text });
    return report;
  };
  const list = new PagedList(ui, parent, fetch, {
    label: 'Notes',
    empty: 'No note was read or changed in this period.',
    newestFirst: true,
    row: (el, note) => {
      drawCounts(rowParts(el, note.path, byline(ui.snapshot, note.agent, note.lastTime)).buttonsEl, note);
    },
  });
  ui.follow(({ versions }) => [versions.activity, versions.changes], list.refresh);
}

/** The item names the agents once the log has been read, and opens the details. */
export function addReadersItem(ui: Ui, menu: Menu, file: TAbstractFile): void {
  if (file instanceof TFolder) return;
  const path = diskPath(ui.app.vault, file.path);
  menu.addItem((item) => {
    item
      .setTitle('Agents that read or changed it')
      .setIcon('history')
      .onClick(() => openReaders(ui, path));
    const name = ({ items }: NotesSeen): void => {
      const by = (verb: string, times: 'reads' | 'changes'): string[] => {
        const names = items.filter((note) => note[times] > 0).map(({ agent }) => agentName(ui.snapshot, agent));
        return names.length > 0 ? [`${verb} by ${someOf(names)}`] : [];
      };
      if (items.length > 0) item.setTitle([...by('Read', 'reads'), ...by('Changed', 'changes')].join(' · '));
    };
    // The dialog says why, if the log cannot be read.
    ui.owner.notesSeen({ path }).then(name, () => undefined);
  });
}

function openReaders(parent: Ui, path: string): void {
  openDialog(parent, `Agents and ${quoted(nameOf(path))}`, (dialog) => {
    const { ui, bodyEl } = dialog;
    const fetch = async (page: PageRequest): Promise<NotesSeen> => {
      const report = await ui.owner.notesSeen({ ...page, path });
      gapsEl.setText(gapsOf(report, 0).join(' '));
      return report;
    };
    const list = new PagedList(ui, bodyEl, fetch, {
      label: 'Agents',
      empty: 'The log names no agent that read or changed it.',
      row: (el, note) =>
        drawCounts(rowParts(el, agentName(ui.snapshot, note.agent), `Last on ${when(note.lastTime)}`).buttonsEl, note),
    });
    const gapsEl = bodyEl.createDiv('vault-gate-detail');
    list.refresh();
    dialog.addButton('Close');
  });
}
