import type { Snapshot } from '../../../owner/api';
import type { Ui } from '../ui';
import { button, type Choice } from './buttons';
import { liveList, rowParts } from './list';

/** Something that waits for the owner. The settings, the activity pane and a notice all show it alike. */
export interface Alert {
  key: string;
  text: string;
  choices: Choice[];
  /** Opens the dialog of an alert that should not wait to be clicked. */
  prompt?: () => void;
}

export function alertRows(ui: Ui, parent: HTMLElement, select: (snapshot: Snapshot) => Alert[]): void {
  liveList(ui, parent, select, {
    label: 'Waiting for you',
    cls: 'vault-gate-alerts',
    pageSize: 5,
    row: (el, { text, choices }, row) => {
      el.addClass('vault-gate-alert');
      const { buttonsEl } = rowParts(el, text);
      for (const { label, run } of choices) button(row, buttonsEl, label, run);
    },
  });
}
