import { isWithin } from '../../../base/paths';
import type { FolderNode } from '../../../owner/api';
import { checkbox } from '../parts/buttons';
import { sliceOf } from '../parts/list';
import { Tree } from '../parts/tree';
import type { Ui } from '../ui';
import { count } from '../words';

/** An agent gets all that is within `folders` and not within `except`. */
export interface FolderChoice {
  folders: string[];
  except: string[];
}

const covers = (folders: readonly string[], path: string): boolean => folders.some((folder) => isWithin(path, folder));

function tickOf({ folders, except }: FolderChoice, path: string): boolean | 'mixed' {
  if (covers(except, path)) return false;
  const ticked = covers(folders, path);
  return (ticked ? except : folders).some((other) => isWithin(other, path)) ? 'mixed' : ticked;
}

/** Only unticking ever widens `except`, and only ticking an exception itself takes it away. */
function toggled({ folders, except }: FolderChoice, path: string): FolderChoice {
  const elsewhere = folders.filter((folder) => !isWithin(folder, path));
  if (covers(folders, path) && !covers(except, path)) {
    return { folders: elsewhere, except: covers(elsewhere, path) ? [...except, path] : except };
  }
  return {
    folders: covers(elsewhere, path) ? elsewhere : [...elsewhere, path],
    except: except.filter((other) => other !== path),
  };
}

/** A tree of tick boxes. Unticking a folder inside a ticked one leaves it out. */
export function folderPicker(
  ui: Ui,
  parent: HTMLElement,
  start: FolderChoice,
  changed: (to: FolderChoice) => void,
): void {
  let chosen = start;
  const lockOf = (path: string): string | undefined => {
    if (covers(ui.snapshot.hidden, path)) return 'Hidden from all agents';
    return chosen.except.some((other) => other !== path && isWithin(path, other)) ? 'Left out' : undefined;
  };
  const toggle = (path: string): void => {
    if (lockOf(path)) return;
    chosen = toggled(chosen, path);
    drawWhole();
    changed(chosen);
  };
  const whole = checkbox(parent, 'Whole vault', () => {
    toggle('');
    tree.draw();
  });
  const drawWhole = (): void => {
    whole.checked = covers(chosen.folders, '');
  };
  const tree = new Tree<FolderNode>(ui, parent, {
    label: 'Folders',
    children: async (folder, page) => sliceOf(await ui.owner.folders(folder), page),
    opens: (node) => node.hasFolders,
    activate: (node) => toggle(node.path),
    paint: (el, { path, name, files }) => {
      const lock = lockOf(path);
      const tick = lock ? false : tickOf(chosen, path);
      el.setAttrs({ 'aria-checked': tick, 'aria-disabled': lock !== undefined });
      const attr = { tabindex: -1, 'aria-hidden': true, 'data-indeterminate': tick === 'mixed' };
      const box = el.createEl('input', { type: 'checkbox', attr });
      Object.assign(box, { checked: tick === true, indeterminate: tick === 'mixed', disabled: lock !== undefined });
      el.createSpan({ cls: 'vault-gate-tree-name', text: name });
      el.createSpan({
        cls: 'vault-gate-tree-note',
        text: lock ?? (chosen.except.includes(path) ? 'Left out' : count(files, 'file')),
      });
    },
  });
  drawWhole();
}
