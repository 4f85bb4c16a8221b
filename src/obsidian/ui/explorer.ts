import type { Menu, Plugin } from 'obsidian';
import { ancestorsOf } from '../../base/paths';
import type { HiddenFile } from '../../owner/api';
import { diskPath } from '../disk-path';
import { explorerRows } from '../internals';
import { heldAnswers } from './held';
import { plainReason } from './reasons';
import type { Ui } from './ui';
import { agentName, someOf } from './words';

const MARK = 'data-vault-gate';
/** The explorer adds a file's row some time after the vault has announced the file. */
const ROW_DELAY_MS = 200;
/** The editor gets a turn after this many rows. */
const ROWS_AT_ONCE = 500;
/** Why the hidden files cannot be listed is shown in the status bar. */
const NO_ERROR_LINE = { setText: () => undefined };

/** Marks the file explorer's rows as `hidden`, hidden from `some` agents, or `held`. The style sheet draws the marks. */
export class ExplorerMarks {
  private files = new Map<string, HiddenFile>();
  private timer?: number;

  constructor(
    plugin: Plugin,
    private readonly ui: Ui,
  ) {
    const { vault, workspace } = ui.app;
    const mark = ui.loader(NO_ERROR_LINE, () => this.markRows());
    const load = ui.loader(NO_ERROR_LINE, async () => {
      const files = ui.snapshot.settings ? await ui.owner.hiddenFiles() : [];
      this.files = new Map(files.map((file) => [file.path, file]));
      mark();
    });
    ui.follow(({ versions, server }) => [versions.hiding, server.state], load);
    const markSoon = (): void => {
      if (this.files.size > 0) this.timer ??= window.setTimeout(mark, ROW_DELAY_MS);
    };
    // Before the layout is ready, Obsidian raises `create` for every file in the vault.
    workspace.onLayoutReady(() => {
      if (ui.closed) return;
      plugin.registerEvent(workspace.on('layout-change', markSoon));
      plugin.registerEvent(vault.on('create', markSoon));
      plugin.registerEvent(vault.on('rename', markSoon));
    });
    ui.onClose(() => {
      window.clearTimeout(this.timer);
      for (const [, el] of explorerRows(ui.app)) el.removeAttribute(MARK);
    });
  }

  /** Says in a file's menu why it is hidden or held, and from whom. True when nothing is left to hide it from. */
  explainIn(menu: Menu, path: string): boolean {
    const { ui } = this;
    const file = this.at(path);
    if (!file) return false;
    const whom = someOf(file.agents.map((id) => agentName(ui.snapshot, id))) || 'agents';
    const title = `${file.held ? 'Held' : 'Hidden'} from ${whom}. ${plainReason(file.reason)}`;
    menu.addItem((item) => item.setTitle(title).setIcon('eye-off').setDisabled(true));
    for (const { label, run } of file.held ? heldAnswers(ui, path) : []) {
      menu.addItem((item) => item.setTitle(label).onClick(() => ui.run(run)));
    }
    return file.held || file.agents.length === 0;
  }

  /** A hidden folder covers all below it. In a held one, each file that is held is listed. */
  private at(path: string): HiddenFile | undefined {
    const above = ancestorsOf(path).map((folder) => this.files.get(folder));
    return this.files.get(path) ?? above.findLast((folder) => folder && !folder.held);
  }

  private async markRows(): Promise<void> {
    const { app } = this.ui;
    window.clearTimeout(this.timer);
    this.timer = undefined;
    let rows = 0;
    for (const [path, el] of explorerRows(app)) {
      if (++rows % ROWS_AT_ONCE === 0) await new Promise((resolve) => window.setTimeout(resolve));
      if (this.ui.closed) return;
      const file = this.files.size === 0 ? undefined : this.at(diskPath(app.vault, path));
      const value = file ? (file.held ? 'held' : file.agents.length > 0 ? 'some' : 'hidden') : null;
      if (el.getAttribute(MARK) !== value) el.setAttr(MARK, value);
    }
  }
}
