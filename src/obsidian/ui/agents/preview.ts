import { setIcon } from 'obsidian';
import { isWithin } from '../../../base/paths';
import {
  type Counts,
  type Explanation,
  type Level,
  pageOf,
  type PreviewNode,
  type Subject,
  type Warning,
} from '../../../owner/api';
import { exposedLine, hidePaths } from '../hiding';
import { button } from '../parts/buttons';
import { openDialog } from '../parts/dialog';
import { errorLine, updateText } from '../parts/elements';
import { PagedList, rowParts } from '../parts/list';
import { Tree } from '../parts/tree';
import { plainReason } from '../reasons';
import type { Ui } from '../ui';
import { agentName, count, quoted } from '../words';
import { rightsInWords } from './rights-words';

const LEVELS: Record<Level, string> = { hidden: 'Hidden', read: 'Read', write: 'Edit only', delete: 'Change' };

function badge(parent: HTMLElement, level: Level, text = LEVELS[level]): HTMLElement {
  return parent.createSpan({ cls: `vault-gate-badge mod-${level}`, text });
}

function countBadges(parent: HTMLElement, counts: Counts, withZeros: boolean): void {
  for (const level of Object.keys(LEVELS) as Level[]) {
    if ((withZeros && level !== 'write') || counts[level] > 0)
      badge(parent, level, counts[level].toLocaleString()).createSpan({ text: ` ${LEVELS[level].toLowerCase()}` });
  }
}

/** The totals and warnings, kept current. */
export function previewSummary(ui: Ui, parent: HTMLElement, subject: Subject): void {
  const rightsEl = parent.createDiv('vault-gate-title');
  const countsEl = parent.createDiv({ cls: 'vault-gate-counts', attr: { role: 'status' } });
  const detailsEl = parent.createEl('details', 'vault-gate-warnings');
  const summaryEl = detailsEl.createEl('summary');
  detailsEl.hide();
  let warnings: Warning[] = [];
  const list = new PagedList(ui, detailsEl, (page) => pageOf(warnings, page), {
    label: 'Warnings',
    pageSize: 10,
    row: (el, { message }: Warning) => void el.createDiv({ cls: 'vault-gate-detail', text: message }),
  });
  let drawn = '';
  const load = ui.loader(errorLine(parent), async () => {
    const preview = await ui.owner.preview(subject);
    updateText(rightsEl, rightsInWords(await ui.owner.rights(subject)));
    warnings = preview.warnings;
    updateText(summaryEl, count(warnings.length, 'warning'));
    detailsEl.toggle(warnings.length > 0);
    list.refresh();
    if (drawn === JSON.stringify(preview.counts)) return;
    drawn = JSON.stringify(preview.counts);
    countsEl.empty();
    countBadges(countsEl, preview.counts, true);
  });
  ui.follow(({ versions }) => versions.preview, load);
}

export function openPreview(parent: Ui, subject: Subject): void {
  const saved = subject.agent === undefined ? undefined : agentName(parent.snapshot, subject.agent);
  const name = subject.edit?.name?.trim() || saved;
  openDialog(parent, `See as ${name ? quoted(name) : 'this agent'}`, (dialog) => {
    const { ui, bodyEl } = dialog;
    const text = 'Each file shows the most that the agent may do with it. Hidden files do not exist for it.';
    bodyEl.createEl('p', { cls: 'vault-gate-detail', text });
    previewSummary(ui, bodyEl, subject);
    exposedLine(ui, bodyEl, subject);
    new Tree<PreviewNode>(ui, bodyEl, {
      label: 'Files',
      children: (folder, page) => ui.owner.previewFolder(subject, folder, page),
      opens: ({ type }) => type === 'folder',
      select: ({ path }) => explain(path),
      paint: (el, { name, type, level, counts }) => {
        el.toggleClass('is-hidden-file', level === 'hidden');
        setIcon(el.createSpan('vault-gate-icon'), type);
        el.createSpan({ cls: 'vault-gate-tree-name', text: name });
        if (counts && Object.values(counts).some(Boolean)) countBadges(el, counts, false);
        else badge(el, level);
      },
    });
    const explain = explanation(ui, bodyEl, subject);
    dialog.addButton('Close');
  });
}

/** Gives the way to choose the path whose deciding rules are shown. */
function explanation(ui: Ui, parent: HTMLElement, subject: Subject): (path: string) => void {
  const el = parent.createDiv('vault-gate-explanation');
  const { titleEl, buttonsEl } = rowParts(el);
  const verdictsEl = el.createEl('dl', { attr: { 'aria-live': 'polite' } });
  let chosen: string | undefined;
  let shown: Explanation | undefined;
  const isHidden = (): boolean => shown !== undefined && ui.snapshot.hidden.includes(shown.path);
  const hide = button(
    ui,
    buttonsEl,
    '',
    () => shown && (isHidden() ? ui.owner.unhide(shown.path) : hidePaths(ui, [shown.path])),
  );
  el.hide();
  const load = ui.loader(errorLine(parent), async () => {
    if (chosen === undefined) return;
    const earlier = shown;
    const now = await ui.owner.explain(subject, chosen);
    shown = now;
    el.show();
    hide.setButtonText(isHidden() ? 'Stop hiding' : 'Hide from all agents');
    buttonsEl.toggle(isHidden() || !ui.snapshot.hidden.some((path) => isWithin(now.path, path)));
    if (JSON.stringify(earlier) === JSON.stringify(now)) return;
    titleEl.setText(now.path);
    verdictsEl.empty();
    for (const level of ['read', 'write', 'delete'] as const) {
      const repeats = level !== 'read' && JSON.stringify(now[level].reason) === JSON.stringify(now.read.reason);
      const { allowed, reason } = now[level];
      verdictsEl.createEl('dt', { text: `${allowed ? 'Can' : 'Cannot'} ${level}`, cls: allowed ? 'is-allowed' : '' });
      verdictsEl.createEl('dd', { text: repeats ? 'For the same reason as reading.' : plainReason(reason) });
    }
  });
  ui.follow(({ versions }) => versions.preview, load);
  return (path) => {
    chosen = path;
    load();
  };
}
