import type { Menu, Plugin } from 'obsidian';
import { describeHeld } from '../../base/held-words';
import type { HeldNotice, Snapshot } from '../../owner/api';
import { diskPath } from '../disk-path';
import { explorerRows } from '../internals';
import type { Alert } from './parts/alert-rows';
import { button, type Choice } from './parts/buttons';
import { openDialog } from './parts/dialog';
import { liveList, rowParts } from './parts/list';
import { plainReason } from './reasons';
import type { Ui } from './ui';
import { agentName, quoted, someOf } from './words';

const MARK = 'data-vault-gate';

function answers({ owner }: Ui, noticeOrPath: string): Choice[] {
  return [
    { label: 'Keep hidden', run: () => owner.answerHeld(noticeOrPath, { show: false }) },
    { label: 'Show to agents', run: () => owner.answerHeld(noticeOrPath, { show: true }) },
  ];
}

export function hidingAlerts(ui: Ui, snapshot: Snapshot): Alert[] {
  const held = snapshot.held.map((notice) => {
    const list = notice.paths.length > 1 ? [{ label: 'Which files?', run: () => openHeld(ui, notice) }] : [];
    return {
      key: `held ${notice.id}`,
      text: describeHeld(notice, quoted),
      choices: [...answers(ui, notice.id), ...list],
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
        for (const { label, run } of answers(row, path)) button(row, buttonsEl, label, run);
      },
    });
    dialog.addButton('Keep all hidden', () => ui.owner.answerHeld(notice.id, { show: false })).setCta();
    dialog.addButton('Show all to agents', () => ui.owner.answerHeld(notice.id, { show: true }));
    dialog.addButton('Close');
  });
}

/** Says in a file's menu why it is hidden or held, and from whom. True when nothing is left to hide it from. */
export function addWhyHidden(ui: Ui, menu: Menu, path: string): boolean {
  const state = ui.owner.hiddenState(path);
  const reason = state?.reason();
  if (!state || !reason) return false;
  const whom = someOf(state.agents.map((id) => agentName(ui.snapshot, id))) || 'agents';
  const title = `${state.held ? 'Held' : 'Hidden'} from ${whom}. ${plainReason(reason)}`;
  menu.addItem((item) => item.setTitle(title).setIcon('eye-off').setDisabled(true));
  for (const { label, run } of state.held ? answers(ui, path) : []) {
    menu.addItem((item) => item.setTitle(label).onClick(() => ui.run(run)));
  }
  return state.held || state.agents.length === 0;
}

/** Marks the file explorer's rows as `hidden`, hidden from `some` agents, or `held`. The style sheet draws the marks. */
export function markHiddenFiles(plugin: Plugin, ui: Ui): void {
  const { app, owner } = ui;
  const mark = (): void => {
    for (const [path, el] of explorerRows(app)) {
      const state = ui.closed ? undefined : owner.hiddenState(diskPath(app.vault, path));
      const value = state ? (state.held ? 'held' : state.agents.length > 0 ? 'some' : 'hidden') : null;
      if (el.getAttr(MARK) !== value) el.setAttr(MARK, value);
    }
  };
  ui.follow(({ versions }) => versions.hiding, mark);
  // The explorer may be opened, or first drawn, at any time.
  plugin.registerEvent(app.workspace.on('layout-change', mark));
  ui.onClose(mark);
}
