import type { Steps } from '../base/pace';
import { type Block, isContainer, walkBlocksInSteps } from './blocks';
import { countBreaks } from './lines';
import { matchEnd } from './link-syntax';
import type { Note, Span, Task } from './note';

const MARKER = /\d*./y;

/** Spans from the item's marker to the end of its own text, before the first item under it. */
export interface ListItem extends Span {
  line: number;
  parent?: ListItem;
  children: ListItem[];
  /** The line on which its outermost list begins. Absent inside a quote or callout. */
  listLine?: number;
  task?: Task;
}

/** What `Note` leaves out to save memory, as few calls need it. Both lists are in the order of the text. */
export interface Layout {
  items: ListItem[];
  /** Code blocks. */
  code: Span[];
}

export function* layoutOf(text: string, note: Note): Steps<Layout> {
  const tasks = new Map(note.tasks.map((task) => [task.line, task]));
  const layout: Layout = { items: [], code: [] };
  const byStart = new Map<number, ListItem>();

  /** Markers that share a line, as in `- - a`, make one item. */
  const itemOf = (block: Block): ListItem => {
    const { start, parent: list } = block;
    const known = byStart.get(start);
    if (known) return known;
    const above = enclosingItem(block);
    const parent = above && itemOf(above);
    let item = layout.items.at(-1);
    const line = (item?.line ?? 1) + countBreaks(text, item?.start ?? 0, start);
    if (item?.line !== line) {
      const firstLine = list?.parent ? undefined : (byStart.get(list?.start ?? start)?.line ?? line);
      const listLine = parent ? parent.listLine : firstLine;
      item = { start, end: matchEnd(MARKER, text, start), line, parent, children: [], listLine, task: tasks.get(line) };
      layout.items.push(item);
      parent?.children.push(item);
    }
    byStart.set(start, item);
    return item;
  };

  yield* walkBlocksInSteps(text, note.bodyStart, (block) => {
    if (block.type === 'fence' || block.type === 'indented') layout.code.push({ start: block.start, end: block.end });
    if (block.type === 'item') itemOf(block);
    const owner = isContainer(block) ? undefined : enclosingItem(block);
    const item = owner && itemOf(owner);
    if (item?.children.length === 0) item.end = block.end;
  });
  return layout;
}

function enclosingItem({ parent }: Block): Block | undefined {
  return !parent || parent.type === 'item' ? parent : enclosingItem(parent);
}
