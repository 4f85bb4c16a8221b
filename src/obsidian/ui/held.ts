import { describeHeld } from '../../base/held-words';
import type { HeldNotice, Snapshot } from '../../owner/api';
import type { Alert } from './parts/alert-rows';
import { button, type Choice } from './parts/buttons';
import { openDialog } from './parts/dialog';
import { liveList, rowParts } from './parts/list';
import type { Ui } from './ui';
import { agentName, quoted, someOf } from './words';

export function heldAnswers({ owner }: Ui, noticeOrPath: string): Choice[] {
  return [
    { label: 'Keep hidden', run: () => owner.answerHeld(noticeOrPath, { show: false }) },
    { label: 'Show to agents', run: () => owner.answerHeld(noticeOrPath, { show: true }) },
  ];
}

export function hidingAlerts(ui: Ui, snapshot: Snapshot): Alert[] {
  const held = snapshot.held.map((notice) => {
    const list =
      notice.wholeFolder || notice.paths.length > 1 ? [{ label: 'Which files?', run: () => openHeld(ui, notice) }] : [];
    return {
      key: `held ${notice.id}`,
      text: describeHeld(notice, quoted),
      choices: [...heldAnswers(ui, notice.id), ...list],
    };
  });
  const grants = snapshot.movedGrants.map(({ from, to, agents }) => {
    const whom = someOf(agents.map((id) => agentName(snapshot, id))) || 'agents';
    return {
      key: `moved ${from}`,
      text: `${quoted(from)} was open to ${whom}, and its files seem to be in ${quoted(to)} now.`,
      choices: [
        { label: `Open ${quoted(to)} in its place`, run: () => ui.owner.answerMovedGrant(from, { to }) },
        { label: 'Leave as it is', run: () => ui.owner.answerMovedGrant(from, {}) },
      ],
    };
  });
  return [...held, ...grants];
}

/** The files of one notice, each with answers of its own. */
function openHeld(parent: Ui, notice: HeldNotice): void {
  openDialog(parent, 'Held files', (dialog) => {
    const { ui, bodyEl } = dialog;
    const pathsIn = ({ held }: Snapshot): string[] => held.find(({ id }) => id === notice.id)?.paths ?? [];
    const later = notice.wholeFolder ? ` So does what is added to ${quoted(notice.to)}, until you answer.` : '';
    bodyEl.createEl('p', { cls: 'vault-gate-detail', text: describeHeld(notice, quoted) + later });
    liveList(ui, bodyEl, pathsIn, {
      label: 'Held files',
      empty: 'None is left.',
      pageSize: 20,
      row: (el, path, row) => {
        const { buttonsEl } = rowParts(el, path);
        for (const { label, run } of heldAnswers(row, path)) button(row, buttonsEl, label, run);
      },
    });
    dialog.addButton('Keep all hidden', () => ui.owner.answerHeld(notice.id, { show: false })).setCta();
    dialog.addButton('Show all to agents', () => ui.owner.answerHeld(notice.id, { show: true }));
    dialog.addButton('Close');
  });
}
