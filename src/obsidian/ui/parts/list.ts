import { ButtonComponent } from 'obsidian';
import { type Page, pageOf, type Snapshot } from '../../../owner/api';
import type { Ui } from '../ui';
import { errorLine, nameQuietly, updateText } from './elements';

interface ListOptions<Item> {
  label: string;
  cls?: string;
  /** Shown when there are no items. */
  empty?: string;
  pageSize?: number;
  /** New items arrive at the front, and a later page then keeps its place. */
  newestFirst?: boolean;
  /** Items with one key share one row. Without this, an item that changes in any way gets a new row. */
  key?: (item: Item) => string;
  /** Fills a new row. `ui` closes with the row. What it returns is called now and with each later state of the item. */
  row: (el: HTMLElement, item: Item, ui: Ui) => ((item: Item) => void) | void;
}

type Fetch<Item> = (page: { offset: number; limit: number }) => Page<Item> | Promise<Page<Item>>;

interface DrawnRow<Item> {
  el: HTMLElement;
  ui: Ui;
  update: ((item: Item) => void) | void;
}

/** One page of any number of items. A row that stays is never rebuilt, so it keeps its focus and what is open in it. */
export class PagedList<Item> {
  readonly refresh: () => void;
  private readonly limit: number;
  private readonly listEl: HTMLElement;
  private readonly emptyEl: HTMLElement;
  private readonly pagerEl: HTMLElement;
  private readonly rangeEl: HTMLElement;
  private readonly turners: { el: HTMLElement; step: number }[] = [];
  private rows = new Map<string, DrawnRow<Item>>();
  private offset = 0;
  private total = 0;

  constructor(
    private readonly ui: Ui,
    parent: HTMLElement,
    private readonly fetch: Fetch<Item>,
    private readonly options: ListOptions<Item>,
  ) {
    this.limit = options.pageSize ?? 50;
    this.listEl = parent.createDiv({ cls: options.cls ?? 'vault-gate-list', attr: { role: 'list', tabindex: -1 } });
    nameQuietly(this.listEl, options.label);
    this.emptyEl = parent.createDiv('vault-gate-empty');
    this.pagerEl = parent.createDiv('vault-gate-pager');
    this.addTurner('chevron-left', options.newestFirst ? 'Newer' : 'Previous page', -1);
    this.rangeEl = this.pagerEl.createSpan();
    this.addTurner('chevron-right', options.newestFirst ? 'Older' : 'Next page', 1);
    this.pagerEl.hide();
    this.refresh = ui.loader(errorLine(parent), () => this.load());
  }

  /** Goes back to the first page, as after a change of filter. */
  restart(): void {
    this.offset = 0;
    this.refresh();
  }

  private addTurner(icon: string, label: string, step: number): void {
    const turner = new ButtonComponent(this.pagerEl).setIcon(icon).setClass('clickable-icon');
    turner.buttonEl.setAttr('aria-label', label);
    turner.onClick(() => {
      if (!this.canTurn(step)) return;
      this.offset = Math.max(0, this.offset + step * this.limit);
      this.refresh();
    });
    this.turners.push({ el: turner.buttonEl, step });
  }

  private canTurn(step: number): boolean {
    return step < 0 ? this.offset > 0 : this.offset + this.limit < this.total;
  }

  private async load(): Promise<void> {
    const { limit, offset } = this;
    let { items, total } = await this.fetch({ offset, limit });
    if (offset !== this.offset) return;
    if (this.options.newestFirst && offset > 0) this.offset += Math.max(0, total - this.total);
    if (this.offset >= total) this.offset = Math.max(0, Math.ceil(total / limit) - 1) * limit;
    this.total = total;
    if (offset !== this.offset) ({ items, total } = await this.fetch({ offset: this.offset, limit }));
    if (this.ui.closed) return;
    this.show(items);
    updateText(this.emptyEl, total === 0 ? (this.options.empty ?? '') : '');
    const [first, last, all] = [this.offset + 1, this.offset + items.length, total].map((n) => n.toLocaleString());
    updateText(this.rangeEl, total > limit ? `${first}–${last} of ${all}` : '');
    this.pagerEl.toggle(total > limit || this.offset > 0);
    for (const { el, step } of this.turners) el.setAttr('aria-disabled', !this.canTurn(step));
  }

  private show(items: Item[]): void {
    const focused = this.listEl.querySelector<HTMLElement>(':focus');
    const keyed = new Map<string, Item>();
    for (const item of items) {
      let key = this.options.key?.(item) ?? JSON.stringify(item);
      while (keyed.has(key)) key += ' ';
      keyed.set(key, item);
    }
    for (const [key, row] of this.rows) {
      if (keyed.has(key)) continue;
      row.ui.close();
      row.el.detach();
    }
    const earlier = this.rows;
    this.rows = new Map();
    let next = this.listEl.firstChild;
    for (const [key, item] of keyed) {
      const row = earlier.get(key) ?? this.addRow(item);
      this.rows.set(key, row);
      row.update?.(item);
      if (row.el === next) next = next.nextSibling;
      else this.listEl.insertBefore(row.el, next);
    }
    // Never to a neighbour's button: a second press of Enter would answer what the owner has not read.
    if (focused && !focused.isActiveElement())
      (focused.isConnected ? focused : this.listEl).focus({ preventScroll: true });
  }

  private addRow(item: Item): DrawnRow<Item> {
    const el = this.listEl.createDiv({ cls: 'vault-gate-item', attr: { role: 'listitem' } });
    const ui = this.ui.part();
    return { el, ui, update: this.options.row(el, item, ui) };
  }
}

/** A list of something in the snapshot. */
export function liveList<Item>(
  ui: Ui,
  parent: HTMLElement,
  select: (snapshot: Snapshot) => readonly Item[],
  options: ListOptions<Item>,
): void {
  const list = new PagedList(ui, parent, (page) => pageOf(select(ui.snapshot), page), options);
  ui.follow(select, list.refresh);
}

/** A list of what does not change. */
export function fixedList<Item>(ui: Ui, parent: HTMLElement, items: readonly Item[], options: ListOptions<Item>): void {
  new PagedList(ui, parent, (page) => pageOf(items, page), options).refresh();
}

/** The usual parts of a row: a title over a line of detail, and buttons beside them. */
export function rowParts(
  el: HTMLElement,
  title = '',
  detail = '',
): Record<'titleEl' | 'detailEl' | 'buttonsEl', HTMLElement> {
  const rowEl = el.createDiv('vault-gate-row');
  const textEl = rowEl.createDiv('vault-gate-row-text');
  return {
    titleEl: textEl.createDiv({ cls: 'vault-gate-title', text: title }),
    detailEl: textEl.createDiv({ cls: 'vault-gate-detail', text: detail }),
    buttonsEl: rowEl.createDiv('vault-gate-buttons'),
  };
}
