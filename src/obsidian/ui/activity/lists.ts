import type { AuditEntry, ChangeSummary } from '../../../owner/api';
import { button, checkbox, iconButton } from '../parts/buttons';
import { PagedList, rowParts } from '../parts/list';
import { plainReason } from '../reasons';
import type { Ui } from '../ui';
import { byline, count, workTitle } from '../words';
import { folded, foldedDifferences } from './diff';
import { openUndoSince } from './undo-since';

const OUTCOMES = new Map([
  ['unauthorized', 'No valid token'],
  ['forbidden', 'Not allowed'],
  ['throttled', 'Too many calls'],
  ['not_found', 'Not found'],
  ['acl_denied', 'Denied'],
  ['invalid_path', 'Invalid path'],
  ['invalid_argument', 'Invalid request'],
  ['conflict', 'Conflict'],
  ['too_large', 'Too large'],
  ['declined', 'Rejected'],
  ['unsupported', 'Not supported'],
  ['internal', 'Failed'],
]);

export function changeList(ui: Ui, parent: HTMLElement, agent?: string): void {
  const list = new PagedList(ui, parent, (page) => ui.owner.changes({ ...page, agent }), {
    label: 'Changes',
    empty: 'No changes yet.',
    pageSize: 25,
    newestFirst: true,
    key: (change) => `${change.agent} ${change.id}`,
    row: changeRow,
  });
  ui.follow(({ versions }) => versions.changes, list.refresh);
}

function changeRow(el: HTMLElement, change: ChangeSummary, ui: Ui): (change: ChangeSummary) => void {
  const { agent, id, time, undoes } = change;
  const { buttonsEl } = rowParts(
    el,
    workTitle(change),
    byline(ui.snapshot, agent, time) + (undoes ? ' · an undo' : ''),
  );
  const undo = button(ui, buttonsEl, 'Undo', () => ui.owner.undo({ agent, id }));
  const undoneEl = buttonsEl.createSpan({ cls: 'vault-gate-badge', text: 'Undone' });
  iconButton(ui, buttonsEl, 'history', 'Undo this and all later changes of this agent', () =>
    openUndoSince(ui, change),
  );
  foldedDifferences(ui, el, change);
  return ({ undone }) => {
    if (undone && undo.buttonEl.isActiveElement()) el.querySelector('summary')?.focus();
    undo.buttonEl.toggle(!undone);
    undoneEl.toggle(undone);
  };
}

export function callList(ui: Ui, parent: HTMLElement, agent?: string): void {
  const refused = checkbox(parent, 'Refused calls only', () => list.restart());
  const list = new PagedList(
    ui,
    parent,
    (page) => ui.owner.activity({ ...page, agent, refusedOnly: refused.checked }),
    {
      label: 'Calls',
      empty: 'No calls to show.',
      newestFirst: true,
      row: callRow,
    },
  );
  ui.follow(({ versions }) => [versions.activity, versions.changes], list.refresh);
}

function callRow(el: HTMLElement, call: AuditEntry, ui: Ui): void {
  const { titleEl, detailEl, buttonsEl } = rowParts(el, '', byline(ui.snapshot, call.agent, call.time));
  titleEl.createSpan({ cls: 'vault-gate-operation', text: call.operation });
  if (call.path) titleEl.appendText(` ${call.path}`);
  const { code, repeats = 1, seen = [], moreSeen = 0 } = call;
  const outcome = (OUTCOMES.get(code) ?? code) + (repeats > 1 ? ` ${repeats.toLocaleString()}×` : '');
  if (code !== 'ok') buttonsEl.createSpan({ cls: 'vault-gate-badge mod-refused', text: outcome });
  else if (call.proposal && !call.change) buttonsEl.createSpan({ cls: 'vault-gate-badge', text: 'Proposed' });
  if (seen.some((path) => path !== call.path)) {
    folded(el, `Showed ${count(seen.length + moreSeen, 'note')}`, (inside) => {
      for (const text of seen) inside.createDiv({ cls: 'vault-gate-detail', text });
      if (moreSeen > 0) inside.createDiv({ cls: 'vault-gate-detail', text: `and ${moreSeen.toLocaleString()} more` });
    });
  }
  if (call.reason) detailEl.createDiv({ text: plainReason(call.denial ?? call.reason) });
}
