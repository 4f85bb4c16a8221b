import { type Menu, Notice, type TAbstractFile } from 'obsidian';
import { isWithin, nameOf } from '../../base/paths';
import { type ExposedAttachment, pageOf, type Subject } from '../../owner/api';
import { diskPath } from '../disk-path';
import type { ExplorerMarks } from './explorer';
import { button, offer } from './parts/buttons';
import { openDialog } from './parts/dialog';
import { errorLine, updateText } from './parts/elements';
import { PagedList, rowParts } from './parts/list';
import type { Ui } from './ui';
import { count, quoted, someOf } from './words';

const OFFER_MS = 20_000;

function exposedText(number: number): string {
  return `Agents can still see ${count(number, 'attachment')} that only hidden notes use.`;
}

/** Obsidian often keeps a note's images in another folder, which hiding the note leaves in view. */
async function offerAttachments(ui: Ui): Promise<void> {
  const { length } = await ui.owner.exposedAttachments();
  if (length > 0) offer(ui, exposedText(length), [{ label: 'Review', run: () => openAttachments(ui) }], OFFER_MS);
}

export async function hidePaths(ui: Ui, paths: string[]): Promise<void> {
  await ui.owner.hide(paths);
  new Notice(`Hidden from agents: ${someOf(paths.map(nameOf))}`);
  await offerAttachments(ui);
}

export function addHideItem(ui: Ui, marks: ExplorerMarks, menu: Menu, files: TAbstractFile[]): void {
  const paths = files.filter(({ path }) => path !== '/').map(({ path }) => diskPath(ui.app.vault, path));
  if (paths.length === 0) return;
  const { hidden } = ui.snapshot;
  const named = new Set(hidden);
  const above = (path: string): string | undefined => hidden.find((other) => other !== path && isWithin(path, other));
  const show = async (): Promise<void> => {
    for (const path of paths) await ui.owner.unhide(path);
  };
  const [only] = paths.length === 1 ? paths : [];
  const folder = only === undefined ? undefined : above(only);
  // What the vault's own list hides by name needs no explaining.
  if (only !== undefined && !named.has(only) && folder === undefined && marks.explainIn(menu, only)) return;
  menu.addItem((item) => {
    if (folder !== undefined) {
      item
        .setTitle(`Hidden from agents with ${quoted(nameOf(folder))}`)
        .setIcon('eye-off')
        .setDisabled(true);
    } else if (paths.every((path) => named.has(path))) {
      item
        .setTitle('Stop hiding from agents')
        .setIcon('eye')
        .onClick(() => ui.run(show));
    } else {
      item
        .setTitle('Hide from agents')
        .setIcon('eye-off')
        .onClick(() => ui.run(() => hidePaths(ui, paths)));
    }
  });
}

/** A line that is there only while some attachment is exposed. */
export function exposedLine(ui: Ui, parent: HTMLElement, subject?: Subject): void {
  const el = parent.createDiv('vault-gate-alert');
  const { titleEl, buttonsEl } = rowParts(el);
  button(ui, buttonsEl, 'Review', () => openAttachments(ui, subject));
  el.hide();
  const load = ui.loader(errorLine(parent), async () => {
    const { length } = await ui.owner.exposedAttachments(subject);
    updateText(titleEl, exposedText(length));
    el.toggle(length > 0);
  });
  ui.follow(({ versions }) => versions.preview, load);
}

function openAttachments(parent: Ui, subject?: Subject): void {
  openDialog(parent, 'Attachments of hidden notes', (dialog) => {
    const { ui, bodyEl } = dialog;
    const text = 'Only hidden notes use these files, but they lie in a visible folder. Hiding applies to all agents.';
    bodyEl.createEl('p', { cls: 'vault-gate-detail', text });
    let exposed: ExposedAttachment[] = [];
    const list = new PagedList<ExposedAttachment>(
      ui,
      bodyEl,
      async (page) => pageOf((exposed = await ui.owner.exposedAttachments(subject)), page),
      {
        label: 'Attachments',
        empty: 'None is left in view.',
        pageSize: 20,
        row: (el, { path, embeddedBy }, row) => {
          button(row, rowParts(el, path, `In ${someOf(embeddedBy)}`).buttonsEl, 'Hide', () => ui.owner.hide([path]));
        },
      },
    );
    ui.follow(({ versions }) => versions.preview, list.refresh);
    dialog.addButton('Hide all', () => ui.owner.hide(exposed.map(({ path }) => path))).setCta();
    dialog.addButton('Close');
  });
}
