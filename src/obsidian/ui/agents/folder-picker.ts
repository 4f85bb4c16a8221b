import { Setting } from 'obsidian';
import { isWithin } from '../../../base/paths';
import { type FolderLevel, type FolderNode, type NamedLevel, pageOf, type Subject } from '../../../owner/api';
import { iconButton } from '../parts/buttons';
import { PagedList } from '../parts/list';
import { fillDropdown } from '../parts/rows';
import { Tree } from '../parts/tree';
import type { Ui } from '../ui';
import { exceedsLevel, folderName, LEVEL_NAMES, reachInBrief } from './rights-words';

interface PickerOptions {
  /** The levels on offer, lowest first. */
  levels: readonly FolderLevel[];
  /** The agent, with the choices so far. */
  subject: () => Subject;
  /** With `null`, the folder is to follow its parent again. */
  choose: (path: string, level: FolderLevel | null) => Promise<void>;
}

/** A level for the whole vault, and a tree in which each folder can have another. Gives the way to show the choices. */
export function folderPicker(ui: Ui, parent: HTMLElement, options: PickerOptions): (named: NamedLevel[]) => void {
  const { levels, subject } = options;
  const choose = async (path: string, level: FolderLevel | null): Promise<void> => {
    await options.choose(path, level);
    tree.reload();
  };
  const isLocked = (path: string): boolean => ui.snapshot.hidden.some((hidden) => isWithin(path, hidden));

  let showWhole = (_level: FolderLevel): unknown => undefined;
  const whole = new Setting(parent)
    .setName('Whole vault')
    .setDesc('A folder follows the one above it until you choose for it.');
  whole.addDropdown((dropdown) => {
    fillDropdown(
      dropdown,
      'Whole vault',
      levels.map((level) => [level, LEVEL_NAMES[level]]),
    );
    dropdown.onChange((level) => ui.run(() => choose('', level as FolderLevel)));
    showWhole = (level) => dropdown.setValue(level);
  });
  const bodyEl = whole.setClass('vault-gate-has-body').settingEl.createDiv('vault-gate-body');

  const tree = new Tree<FolderNode>(ui, bodyEl, {
    label: 'Folders',
    children: (folder, page) => ui.owner.folders(subject(), folder, page),
    opens: (node) => node.hasFolders,
    activate: ({ path, level }, clicked) => {
      const next = clicked ?? levels[(levels.indexOf(level) + 1) % levels.length];
      if (!isLocked(path)) void ui.run(() => choose(path, next as FolderLevel));
    },
    paint: (el, node) => {
      const locked = isLocked(node.path);
      el.setAttr('aria-disabled', locked);
      el.createSpan({ cls: 'vault-gate-tree-name', text: node.name });
      const note = locked ? 'Hidden from all agents' : reachInBrief(node);
      el.createSpan({ cls: 'vault-gate-tree-note', text: note }).toggleClass('mod-warning', exceedsLevel(node));
      if (!locked) drawLevels(el, levels, node);
    },
  });

  let chosen: NamedLevel[] = [];
  const chips = new PagedList(ui, bodyEl, (page) => pageOf(chosen, page), {
    label: 'Folders with a level of their own',
    cls: 'vault-gate-chips',
    row: (el, named: NamedLevel) => {
      const { path, level, allowed } = named;
      const limit = allowed === level ? '' : `, but other rules make it ${allowed === 'read' ? 'read-only' : 'hidden'}`;
      el.createSpan({ text: `${folderName(named)}: ${LEVEL_NAMES[level]}${limit}` });
      iconButton(ui, el, 'x', `Remove the level of ${path}`, () => choose(path, null));
    },
  });
  return (named) => {
    showWhole(named.find(({ path }) => path === '')?.level ?? 'hidden');
    chosen = named.filter(({ path }) => path !== '');
    chips.refresh();
  };
}

/** Screen readers get the folder's level alone, and Space or Enter moves on to the next. */
function drawLevels(rowEl: HTMLElement, levels: readonly FolderLevel[], node: FolderNode): void {
  const el = rowEl.createSpan('vault-gate-levels');
  el.toggleClass('is-own', node.isOwn);
  for (const level of levels) {
    const attr = { 'data-value': level, 'aria-hidden': level !== node.level };
    el.createSpan({ cls: `vault-gate-level mod-${level}`, text: LEVEL_NAMES[level], attr });
  }
}
