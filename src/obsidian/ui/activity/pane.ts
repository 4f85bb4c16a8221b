import { DropdownComponent, ItemView, type WorkspaceLeaf } from 'obsidian';
import { alertList } from '../alerts';
import { button } from '../parts/buttons';
import { uniqueId } from '../parts/elements';
import { fillDropdown } from '../parts/rows';
import type { Ui } from '../ui';
import { draftList } from './drafts';
import { callList, changeList } from './lists';
import { noteList } from './notes';
import { openUndoSince } from './undo-since';

export const ACTIVITY_VIEW = 'vault-gate-activity';

const LISTS = { Proposals: draftList, Changes: changeList, Notes: noteList, Calls: callList };
type Tab = keyof typeof LISTS;
const TABS = Object.keys(LISTS) as Tab[];

/** Shows the proposals when some wait, unless `tab` says otherwise. */
export async function openActivity({ app, snapshot }: Ui, tab?: Tab): Promise<void> {
  const leaf = await app.workspace.ensureSideLeaf(ACTIVITY_VIEW, 'right', { active: true, reveal: true });
  await leaf.loadIfDeferred();
  tab ??= snapshot.proposals.length > 0 ? 'Proposals' : undefined;
  if (tab && leaf.view instanceof ActivityPane) leaf.view.show(tab, { focus: true });
}

export class ActivityPane extends ItemView {
  private ui?: Ui;
  private panel?: Ui;
  private panelEl?: HTMLElement;
  private readonly tabEls = new Map<Tab, HTMLElement>();
  private tab: Tab = 'Changes';
  private agent?: string;

  constructor(
    leaf: WorkspaceLeaf,
    private readonly root: Ui,
  ) {
    super(leaf);
  }

  getViewType(): string {
    return ACTIVITY_VIEW;
  }

  getDisplayText(): string {
    return 'Agent activity';
  }

  override getIcon(): string {
    return 'shield-check';
  }

  override async onOpen(): Promise<void> {
    const ui = (this.ui = this.root.part());
    this.contentEl.addClass('vault-gate-pane');
    alertList(ui, this.contentEl);
    this.drawTabs(ui);
    this.drawFilter(ui);
    this.panelEl = this.contentEl.createDiv({ attr: { role: 'tabpanel' } });
    this.show(ui.snapshot.proposals.length > 0 ? 'Proposals' : this.tab);
  }

  override async onClose(): Promise<void> {
    this.ui?.close();
    this.contentEl.empty();
  }

  /** With `focus`, the arrow keys lead into the list at once. */
  show(tab: Tab, { focus = false } = {}): void {
    if (!this.ui || !this.panelEl) return;
    this.tab = tab;
    for (const [name, el] of this.tabEls)
      el.setAttrs({ 'aria-selected': name === tab, tabindex: name === tab ? 0 : -1 });
    this.panelEl.setAttr('aria-labelledby', this.tabEls.get(tab)?.id ?? null);
    this.panel?.close();
    this.panelEl.empty();
    this.panel = this.ui.part();
    LISTS[tab](this.panel, this.panelEl, this.agent);
    if (focus) this.tabEls.get(tab)?.focus();
  }

  private drawTabs(ui: Ui): void {
    const listEl = this.contentEl.createDiv({ cls: 'vault-gate-tabs', attr: { role: 'tablist' } });
    for (const [index, tab] of TABS.entries()) {
      const el = listEl.createEl('button', { cls: 'vault-gate-tab', text: tab, attr: { role: 'tab', id: uniqueId() } });
      el.addEventListener('click', () => this.show(tab));
      el.addEventListener('keydown', (event) => {
        const { key } = event;
        if (key === 'ArrowDown') {
          event.preventDefault();
          this.panelEl?.querySelector<HTMLElement>('.vault-gate-card')?.focus();
        }
        const step = key === 'ArrowRight' ? 1 : key === 'ArrowLeft' ? -1 : 0;
        const next = TABS.at((index + step) % TABS.length);
        if (step !== 0 && next) this.show(next, { focus: true });
      });
      this.tabEls.set(tab, el);
    }
    ui.follow(
      ({ proposals }) => proposals.length,
      (waiting) => this.tabEls.get('Proposals')?.setText(waiting > 0 ? `Proposals (${waiting})` : 'Proposals'),
    );
  }

  private drawFilter(ui: Ui): void {
    const el = this.contentEl.createDiv('vault-gate-buttons vault-gate-filter');
    const dropdown = new DropdownComponent(el).onChange((id) => {
      this.agent = id || undefined;
      this.show(this.tab);
    });
    button(ui, el, 'Undo since…', () => openUndoSince(ui, { agent: this.agent }));
    ui.follow(
      ({ agents }) => agents.map(({ id, name }): [string, string] => [id, name]),
      (agents) => {
        const removed = this.agent === undefined || agents.some(([id]) => id === this.agent) ? [] : [this.agent];
        fillDropdown(dropdown, 'Agent', [
          ['', 'All agents'],
          ...agents,
          ...removed.map((id): [string, string] => [id, id]),
        ]);
        dropdown.setValue(this.agent ?? '');
      },
    );
  }
}
