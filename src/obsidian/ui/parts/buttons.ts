import { ButtonComponent, Notice } from 'obsidian';
import type { Ui } from '../ui';

/** Disabling a button would drop the keyboard's focus, so a busy one only ignores presses. */
function pressable(ui: Ui, parent: HTMLElement, command: () => unknown): ButtonComponent {
  const control = new ButtonComponent(parent);
  control.buttonEl.addEventListener('click', (event) => {
    // By the second click of a double click, another row's button may have slid under the pointer.
    if (event.detail > 1 || control.buttonEl.hasAttribute('aria-busy')) return;
    control.buttonEl.setAttr('aria-busy', true);
    void ui.run(command).then(() => control.buttonEl.removeAttribute('aria-busy'));
  });
  return control;
}

export function button(ui: Ui, parent: HTMLElement, text: string, command: () => unknown): ButtonComponent {
  return pressable(ui, parent, command).setButtonText(text);
}

export function iconButton(
  ui: Ui,
  parent: HTMLElement,
  icon: string,
  label: string,
  command: () => unknown,
): ButtonComponent {
  const control = pressable(ui, parent, command).setIcon(icon).setClass('clickable-icon');
  control.buttonEl.setAttr('aria-label', label);
  return control;
}

/** `el` is in the window that has the focus; no other window may write to the clipboard. */
export async function copy(el: HTMLElement, text: string): Promise<void> {
  await el.win.navigator.clipboard.writeText(text);
  new Notice('Copied to the clipboard.');
}

export function onEnter(input: HTMLElement, action: () => void): void {
  input.addEventListener('keydown', (event) => {
    if (event.key !== 'Enter' || event.isComposing) return;
    event.preventDefault();
    action();
  });
}

export function checkbox(parent: HTMLElement, text: string, changed: (on: boolean) => void): HTMLInputElement {
  const label = parent.createEl('label', 'vault-gate-checkbox');
  const input = label.createEl('input', { type: 'checkbox' });
  label.appendText(text);
  input.addEventListener('change', () => changed(input.checked));
  return input;
}

export interface Choice {
  label: string;
  run: () => unknown;
}

/** A notice with buttons. It stays for `ms`, or with 0 until it is clicked or the returned part is closed. */
export function offer(parent: Ui, text: string, choices: Choice[], ms: number): Ui {
  const ui = parent.root.part();
  if (ui.closed) return ui;
  const notice = new Notice(text, ms);
  const buttonsEl = notice.messageEl.createDiv('vault-gate-buttons vault-gate-offer');
  for (const { label, run } of choices) button(parent.root, buttonsEl, label, run);
  notice.containerEl.addEventListener('click', () => ui.close());
  ui.onClose(() => notice.hide());
  return ui;
}
