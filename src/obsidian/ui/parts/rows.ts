import { type DropdownComponent, Setting, type SettingDefinitionRender, TextComponent } from 'obsidian';
import type { Snapshot } from '../../../owner/api';
import type { Ui } from '../ui';
import { button, iconButton, onEnter } from './buttons';
import { liveList } from './list';

/** A setting that saves at once and follows the snapshot, in the settings tab or in a dialog. */
export interface Row {
  name: string;
  desc?: string;
  draw: (setting: Setting, ui: Ui) => void;
}

/** `get` gives undefined while the settings cannot be read. */
export interface Binding<Value> {
  get: (snapshot: Snapshot) => Value | undefined;
  set: (value: Value) => Promise<unknown>;
}

function drawRow(row: Row, setting: Setting, parent: Ui): () => void {
  const ui = parent.part((reason) => void setting.setErrorMessage(reason));
  row.draw(setting, ui);
  return () => ui.close();
}

export function definitionOf(ui: Ui, row: Row): SettingDefinitionRender {
  return { name: row.name, desc: row.desc, render: (setting) => drawRow(row, setting, ui) };
}

export function drawRows(ui: Ui, parent: HTMLElement, rows: Row[]): void {
  for (const row of rows) drawRow(row, new Setting(parent).setName(row.name).setDesc(row.desc ?? ''), ui);
}

/** Room for more, under a setting's name and controls. It goes when `ui` closes, as Obsidian may reuse the row. */
export function bodyOf(setting: Setting, ui: Ui): HTMLElement {
  const el = setting.setClass('vault-gate-has-body').settingEl.createDiv('vault-gate-body');
  ui.onClose(() => el.detach());
  return el;
}

export function toggleRow(name: string, desc: string, { get, set }: Binding<boolean>): Row {
  const draw: Row['draw'] = (setting, ui) =>
    void setting.addToggle((toggle) => {
      const saved = (): boolean => get(ui.snapshot) ?? false;
      toggle.toggleEl.setAttrs({ role: 'switch', 'aria-label': name });
      toggle.onChange((on) => on === saved() || ui.run(() => set(on)));
      ui.draw(() => {
        toggle.setValue(saved());
        toggle.toggleEl.setAttr('aria-checked', saved());
      });
    });
  return { name, desc, draw };
}

/** Saves on Enter or on leaving the field. Text that is not saved yet is never replaced. */
export function boundText(ui: Ui, parent: HTMLElement, label: string, { get, set }: Binding<string>): TextComponent {
  const text = new TextComponent(parent);
  let unsaved = false;
  text.inputEl.setAttr('aria-label', label);
  text.onChange(() => (unsaved = true));
  const save = async (): Promise<void> => {
    const typed = text.getValue();
    await set(typed);
    if (text.getValue() === typed) unsaved = false;
  };
  text.inputEl.addEventListener('change', () => void ui.run(save));
  ui.draw((snapshot) => {
    const saved = get(snapshot) ?? '';
    if (!unsaved && text.getValue() !== saved) text.setValue(saved);
  });
  return text;
}

export function boundNumber(ui: Ui, parent: HTMLElement, label: string, { get, set }: Binding<number>): void {
  const text = boundText(ui, parent, label, {
    get: (snapshot) => get(snapshot)?.toString(),
    set: async (typed) => {
      if (!/^\s*\d+(\.\d+)?\s*$/.test(typed)) throw new Error(`${label} must be a number, in digits.`);
      await set(Number(typed));
    },
  });
  text.inputEl.addClass('vault-gate-number');
  text.inputEl.inputMode = 'numeric';
}

export function numberRow(name: string, desc: string, binding: Binding<number>): Row {
  return { name, desc, draw: (setting, ui) => boundNumber(ui, setting.controlEl, name, binding) };
}

/** A field and an Add button. What was typed stays until it has been added. */
export function adder(
  ui: Ui,
  parent: HTMLElement,
  label: string,
  example: string,
  add: (typed: string) => unknown,
): void {
  const text = new TextComponent(parent).setPlaceholder(example);
  text.inputEl.setAttr('aria-label', label);
  const { buttonEl } = button(ui, parent, 'Add', async () => {
    const typed = text.getValue();
    if (typed.trim() === '') throw new Error('Type what to add first.');
    await add(typed.trim());
    if (text.getValue() === typed) text.setValue('');
  });
  onEnter(text.inputEl, () => buttonEl.click());
}

interface Chips {
  label: string;
  empty?: string;
  items: (snapshot: Snapshot) => readonly string[];
  text?: (item: string) => string;
  remove: (item: string) => Promise<unknown>;
}

export function chips(ui: Ui, parent: HTMLElement, { label, empty, items, text = String, remove }: Chips): void {
  liveList(ui, parent, items, {
    label,
    empty,
    cls: 'vault-gate-chips',
    row: (el, item) => {
      el.createSpan({ text: text(item) });
      iconButton(ui, el, 'x', `Remove ${text(item)}`, () => remove(item));
    },
  });
}

/** Options keep their order, and any text may be a value. */
export function fillDropdown(
  dropdown: DropdownComponent,
  label: string,
  options: [value: string, text: string][],
): void {
  dropdown.selectEl.setAttr('aria-label', label);
  dropdown.selectEl.empty();
  for (const [value, text] of options) dropdown.addOption(value, text);
}

/** A dropdown in a form, which starts at `value`. */
export function choice(
  parent: HTMLElement,
  name: string,
  options: [value: string, text: string][],
  value: string,
  changed: (value: string) => void,
): Setting {
  return new Setting(parent).setName(name).addDropdown((dropdown) => {
    fillDropdown(dropdown, name, options);
    dropdown.setValue(value).onChange(changed);
  });
}
