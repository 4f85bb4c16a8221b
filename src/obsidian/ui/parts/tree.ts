import { setIcon } from 'obsidian';
import type { Ui } from '../ui';
import { errorLine, nameQuietly, uniqueId } from './elements';
import { type FetchChildren, TreeModel, type TreeRow } from './tree-model';

const ROW_PIXELS = 28;
/** More than the tallest tree shows, with some to spare on each side. */
const DRAWN_ROWS = 48;
const ROWS_ABOVE = 12;
const PAGE_KEY_ROWS = 8;

interface TreeOptions<Node> {
  label: string;
  children: FetchChildren<Node>;
  opens: (node: Node) => boolean;
  /** Fills a row, after its arrow. */
  paint: (el: HTMLElement, node: Node) => void;
  /** Space, Enter, or a click on a part of the row that has a `data-value`. Otherwise they open and close a folder. */
  activate?: (node: Node, value?: string) => void;
  /** The cursor is on another node. */
  select?: (node: Node) => void;
}

/** Draws only the rows near the viewport. The focus stays on the tree itself, so no redrawing can drop it. */
export class Tree<Node extends { path: string }> {
  private readonly el: HTMLElement;
  private readonly rowsEl: HTMLElement;
  private readonly id = uniqueId();
  private readonly model: TreeModel<Node>;
  private readonly load: () => void;
  private readonly drawn = new Map<number, HTMLElement>();
  private cursor = 0;
  private selected?: string;

  constructor(
    ui: Ui,
    parent: HTMLElement,
    private readonly options: TreeOptions<Node>,
  ) {
    this.model = new TreeModel(options.children);
    this.el = parent.createDiv({ cls: 'vault-gate-tree', attr: { role: 'tree', tabindex: 0 } });
    this.el.setCssProps({ '--vault-gate-row': `${ROW_PIXELS}px` });
    nameQuietly(this.el, options.label);
    const emptyEl = this.el.createDiv({ cls: 'vault-gate-empty', text: 'Reading the vault…' });
    this.rowsEl = this.el.createDiv('vault-gate-tree-rows');
    this.load = ui.loader(errorLine(parent), async () => {
      if (!(await this.model.load(this.wantedRows()))) return;
      emptyEl.setText(this.model.length === 0 ? `No ${options.label.toLowerCase()} yet.` : '');
      const followed = this.selected === undefined ? undefined : this.model.rowOf(this.selected);
      this.cursor = followed ?? Math.max(0, Math.min(this.cursor, this.model.length - 1));
      this.draw();
    });
    this.el.addEventListener('scroll', () => this.draw(false));
    this.el.addEventListener('keydown', (event) => this.onKey(event));
    ui.follow(
      ({ versions }) => versions.preview,
      () => this.reload(),
    );
  }

  reload(): void {
    this.model.invalidate();
    this.load();
  }

  /** With `repaint` off, rows that are already there are left as they are. */
  draw(repaint = true): void {
    const rows = this.wantedRows();
    for (const [number, el] of this.drawn) {
      if (rows.includes(number)) continue;
      el.detach();
      this.drawn.delete(number);
    }
    this.rowsEl.setCssProps({ '--vault-gate-rows': String(this.model.length) });
    for (const number of rows) {
      const row = this.model.at(number);
      if (row && (repaint || !this.drawn.has(number))) this.paint(number, row);
    }
    this.el.setAttr('aria-activedescendant', this.drawn.get(this.cursor)?.id ?? null);
    const node = this.model.at(this.cursor)?.node;
    if (node && node.path !== this.selected) {
      this.selected = node.path;
      this.options.select?.(node);
    }
    this.load();
  }

  private wantedRows(): number[] {
    const first = Math.max(0, Math.floor(this.el.scrollTop / ROW_PIXELS) - ROWS_ABOVE);
    const rows = new Set([...Array.from({ length: DRAWN_ROWS }, (_, at) => first + at), this.cursor]);
    return [...rows].filter((row) => row < this.model.length);
  }

  private paint(number: number, { node, depth, index, siblings }: TreeRow<Node>): void {
    const el = this.drawn.get(number) ?? this.addRow(number);
    const opens = node !== undefined && this.options.opens(node);
    el.empty();
    el.setCssProps({ '--vault-gate-depth': String(depth) });
    el.setAttrs({
      'aria-level': depth + 1,
      'aria-posinset': index + 1,
      'aria-setsize': siblings,
      'aria-expanded': opens ? this.model.isOpen(node.path) : null,
    });
    el.toggleClass('is-cursor', number === this.cursor);
    const arrowEl = el.createSpan({ cls: 'vault-gate-tree-arrow', attr: { 'aria-hidden': true } });
    if (opens) setIcon(arrowEl, 'chevron-right');
    if (node) this.options.paint(el, node);
  }

  /** A row's other children take no pointer events, so a click still lands if they are repainted while the button is down. */
  private addRow(number: number): HTMLElement {
    const el = this.rowsEl.createDiv({
      cls: 'vault-gate-tree-row',
      attr: { role: 'treeitem', id: `${this.id}-${number}` },
    });
    el.setCssProps({ '--vault-gate-at': String(number) });
    el.addEventListener('click', (event) => {
      const value = (event.target as HTMLElement).dataset.value;
      this.moveTo(number);
      this.activate(value === undefined, value);
    });
    const later = Math.min(...[...this.drawn.keys()].filter((other) => other > number));
    this.rowsEl.insertBefore(el, this.drawn.get(later) ?? null);
    this.drawn.set(number, el);
    return el;
  }

  private activate(opening: boolean, value?: string): void {
    const node = this.model.at(this.cursor)?.node;
    if (!node) return;
    const { activate, opens } = this.options;
    if (opens(node) && (opening || !activate)) this.model.setOpen(node.path, !this.model.isOpen(node.path));
    else if (!opening) activate?.(node, value);
    this.draw();
  }

  private moveTo(row: number): void {
    const cursor = Math.max(0, Math.min(row, this.model.length - 1));
    if (cursor !== this.cursor) this.selected = undefined;
    this.cursor = cursor;
    const top = cursor * ROW_PIXELS;
    this.el.scrollTop = Math.min(top, Math.max(this.el.scrollTop, top + ROW_PIXELS - this.el.clientHeight));
    this.draw();
  }

  private onKey(event: KeyboardEvent): void {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const { cursor, model } = this;
    const { node, parentRow = cursor } = model.at(cursor) ?? {};
    const opens = node !== undefined && this.options.opens(node);
    const open = opens && model.isOpen(node.path);
    const action = new Map([
      ['ArrowDown', () => this.moveTo(cursor + 1)],
      ['ArrowUp', () => this.moveTo(cursor - 1)],
      ['PageDown', () => this.moveTo(cursor + PAGE_KEY_ROWS)],
      ['PageUp', () => this.moveTo(cursor - PAGE_KEY_ROWS)],
      ['Home', () => this.moveTo(0)],
      ['End', () => this.moveTo(model.length - 1)],
      ['ArrowRight', () => (opens && !open ? this.activate(true) : this.moveTo(open ? cursor + 1 : cursor))],
      ['ArrowLeft', () => (open ? this.activate(true) : this.moveTo(parentRow))],
      [' ', () => this.activate(false)],
      ['Enter', () => this.activate(false)],
    ]).get(event.key);
    if (!action) return;
    event.preventDefault();
    action();
  }
}
