import { type ButtonComponent, FuzzySuggestModal, Modal, TFolder } from 'obsidian';
import { diskPath } from '../../disk-path';
import type { Ui } from '../ui';
import { button } from './buttons';
import { errorLine, uniqueId } from './elements';

/** An open dialog. It shows the failures of its own commands, and closes when the plugin unloads. */
export class Dialog {
  readonly ui: Ui;
  readonly bodyEl: HTMLElement;
  readonly buttonsEl: HTMLElement;

  /** `fill` runs before the dialog opens, so that its first control can take the focus. */
  constructor(parent: Ui, title: string, fill: (dialog: Dialog) => void) {
    const modal = new Modal(parent.app).setTitle(title);
    modal.modalEl.addClass('vault-gate-dialog');
    modal.modalEl.setAttrs({ role: 'dialog', 'aria-modal': true });
    modal.titleEl.id = uniqueId();
    modal.modalEl.setAttr('aria-labelledby', modal.titleEl.id);
    this.bodyEl = modal.contentEl;
    const errorEl = errorLine(modal.modalEl);
    this.buttonsEl = modal.modalEl.createDiv('modal-button-container');
    this.ui = parent.root.part((reason) => errorEl.setText(reason));
    if (!this.ui.closed) fill(this);
    if (this.ui.closed) return;
    let dismissed = false;
    modal.onClose = () => {
      dismissed = true;
      this.ui.close();
    };
    this.ui.onClose(() => dismissed || modal.close());
    modal.open();
  }

  /** Closes the dialog once `command` has succeeded. */
  addButton(text: string, command?: () => unknown): ButtonComponent {
    return button(this.ui, this.buttonsEl, text, async () => {
      await command?.();
      this.ui.close();
    });
  }
}

export function openDialog(ui: Ui, title: string, fill: (dialog: Dialog) => void): Dialog {
  return new Dialog(ui, title, fill);
}

export function confirm(ui: Ui, title: string, text: string, verb: string, command: () => Promise<unknown>): void {
  openDialog(ui, title, (dialog) => {
    dialog.bodyEl.createEl('p', { text });
    dialog.addButton('Cancel');
    dialog.addButton(verb, command).setDestructive().setCta();
  });
}

interface PickOptions<Item> {
  placeholder: string;
  items: Item[];
  text: (item: Item) => string;
  chosen: (item: Item) => unknown;
}

class Picker<Item> extends FuzzySuggestModal<Item> {
  constructor(
    private readonly ui: Ui,
    private readonly options: PickOptions<Item>,
  ) {
    super(ui.app);
    this.setPlaceholder(options.placeholder);
  }

  getItems(): Item[] {
    return this.options.items;
  }

  getItemText(item: Item): string {
    return this.options.text(item);
  }

  onChooseItem(item: Item): void {
    if (!this.ui.root.closed) void this.ui.run(() => this.options.chosen(item));
  }
}

export function pick<Item>(ui: Ui, options: PickOptions<Item>): void {
  new Picker(ui, options).open();
}

export function pickPath(ui: Ui, kind: 'folder' | 'file or folder', chosen: (path: string) => unknown): void {
  const { vault } = ui.app;
  pick(ui, {
    placeholder: `Choose a ${kind}`,
    items: vault
      .getAllLoadedFiles()
      .filter((file) => file.path !== '/' && (kind !== 'folder' || file instanceof TFolder)),
    text: (file) => file.path,
    chosen: (file) => chosen(diskPath(vault, file.path)),
  });
}
