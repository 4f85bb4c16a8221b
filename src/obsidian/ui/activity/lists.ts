import type { AuditEntry, ChangeSummary, ProposalSummary } from '../../../owner/api';
import { findCommand } from '../../internals';
import { button, checkbox, iconButton } from '../parts/buttons';
import { liveList, PagedList, rowParts } from '../parts/list';
import { plainReason } from '../reasons';
import type { Ui } from '../ui';
import { agentName, when, workTitle } from '../words';
import { foldedDiff } from './diff';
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

function byline(ui: Ui, { agent, time }: { agent: string; time: number }): string {
  return `${agentName(ui.snapshot, agent)} · ${when(time)}`;
}

export function proposalList(ui: Ui, parent: HTMLElement, agent?: string): void {
  liveList(ui, parent, ({ proposals }) => proposals.filter((each) => agent === undefined || each.agent === agent), {
    label: 'Proposals',
    empty: 'Nothing waits for your answer.',
    pageSize: 5,
    key: ({ id }) => id,
    row: proposalRow,
  });
}

function proposalRow(el: HTMLElement, proposal: ProposalSummary, ui: Ui): void {
  const { id, action, kind } = proposal;
  const command = action?.kind === 'command' ? findCommand(ui.app, action.id) : undefined;
  const title = command ? `Run the command ${command.name}` : workTitle(proposal);
  rowParts(el, title, byline(ui, proposal) + (kind === 'repair' ? ' · repairs links after a move' : ''));
  if (proposal.fileCount > 0) foldedDiff(ui, el, () => ui.owner.proposalDiff(id), true);
  const buttonsEl = el.createDiv('vault-gate-buttons');
  button(ui, buttonsEl, 'Accept', () => ui.owner.acceptProposal(id)).setCta();
  button(ui, buttonsEl, 'Reject', () => ui.owner.rejectProposal(id));
}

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
  const reference = { agent: change.agent, id: change.id };
  const { buttonsEl } = rowParts(el, workTitle(change), byline(ui, change) + (change.undoes ? ' · an undo' : ''));
  const undo = button(ui, buttonsEl, 'Undo', () => ui.owner.undo(reference));
  const undoneEl = buttonsEl.createSpan({ cls: 'vault-gate-badge', text: 'Undone' });
  iconButton(ui, buttonsEl, 'history', 'Undo this and all later changes of this agent', () =>
    openUndoSince(ui, change),
  );
  foldedDiff(ui, el, () => ui.owner.changeDiff(reference), false);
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
  ui.follow(({ versions }) => versions.activity, list.refresh);
}

function callRow(el: HTMLElement, call: AuditEntry, ui: Ui): void {
  const { titleEl, detailEl, buttonsEl } = rowParts(el, '', byline(ui, call));
  titleEl.createSpan({ cls: 'vault-gate-operation', text: call.operation });
  if (call.path) titleEl.appendText(` ${call.path}`);
  if (call.code !== 'ok')
    buttonsEl.createSpan({ cls: 'vault-gate-badge mod-refused', text: OUTCOMES.get(call.code) ?? call.code });
  if (call.reason) detailEl.createDiv({ text: plainReason(call.denial ?? call.reason) });
}
