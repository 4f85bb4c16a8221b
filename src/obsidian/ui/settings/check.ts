import { setIcon } from 'obsidian';
import type { CheckReport } from '../../../owner/api';
import { button, copy } from '../parts/buttons';
import { type Dialog, openDialog } from '../parts/dialog';
import type { Row } from '../parts/rows';
import type { Ui } from '../ui';
import { count } from '../words';

export const checkRow: Row = {
  name: 'Check this installation',
  desc: 'Tries writing, renaming, PDFs and the port in a scratch folder, which it then removes. Your notes are not touched.',
  draw: (setting, ui) => void button(ui, setting.controlEl, 'Check', () => openCheck(ui)),
};

export function openCheck(parent: Ui): void {
  openDialog(parent, 'Check this installation', (dialog) => {
    const { ui, bodyEl } = dialog;
    const statusEl = bodyEl.createEl('p', {
      text: 'Checking. A tab opens and closes meanwhile.',
      attr: { role: 'status' },
    });
    dialog.addButton('Close');
    void ui.run(async () => {
      const report = await ui.owner.checkInstallation();
      const failed = report.results.filter(({ passed }) => !passed).length;
      statusEl.setText(failed === 0 ? 'Everything works.' : `${count(failed, 'check')} failed.`);
      showReport(dialog, report);
    });
  });
}

function showReport({ ui, bodyEl, buttonsEl }: Dialog, { results, text }: CheckReport): void {
  const listEl = bodyEl.createDiv({ attr: { role: 'list' } });
  for (const { name, passed, remark } of results) {
    const el = listEl.createDiv({ cls: 'vault-gate-check', attr: { role: 'listitem' } });
    el.toggleClass('is-failed', !passed);
    const attr = { role: 'img', 'aria-label': passed ? 'Passed' : 'Failed' };
    setIcon(el.createSpan({ cls: 'vault-gate-icon', attr }), passed ? 'check' : 'x');
    el.createDiv({ text: name }).createDiv({ cls: 'vault-gate-detail', text: remark });
  }
  bodyEl.createEl('p', {
    cls: 'vault-gate-detail',
    text: 'The report holds versions and these results, and no note names.',
  });
  bodyEl.createEl('pre', { cls: 'vault-gate-copyable', text, attr: { tabindex: 0 } });
  buttonsEl.prepend(button(ui, buttonsEl, 'Copy report', () => copy(bodyEl, text)).setCta().buttonEl);
}
