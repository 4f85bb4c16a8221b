/** Offsets count UTF-16 units in the text as saved, BOM and CRLF included; `end` is exclusive. Lines count from 1. */
export interface Span {
  start: number;
  end: number;
}

/** Spans the heading's own line or lines, without the line break. */
export interface Heading extends Span {
  level: number;
  text: string;
  line: number;
}

/** Spans the whole link, from `!` or `[` on. Links to URLs are not recorded. */
export interface Link extends Span {
  /** The file part: decoded, trimmed, NFC. `''` for a link within the note. */
  target: string;
  /** What follows the first `#`, without it: `Heading`, `A#B` or `^block`. */
  subpath?: string;
  embed: boolean;
  line: number;
  /** The top-level property that holds the link, if it is in one. */
  property?: string;
}

/** Spans the task's line from after the box, without the line break. */
export interface Task extends Span {
  /** The character in the box. */
  status: string;
  line: number;
}

/** The structure of a note or canvas. Never changed once made. */
export interface Note {
  /** Plain JSON values. Dates stay text as written. Empty when the YAML is invalid. */
  properties: Readonly<Record<string, unknown>>;
  /** Why the properties could not be parsed, if so. */
  propertiesError?: string;
  /** Where the text after the properties begins. */
  bodyStart: number;
  aliases: readonly string[];
  /** From properties and text, without `#`, in NFC, each once whatever its case, in order of appearance. */
  tags: readonly string[];
  headings: readonly Heading[];
  links: readonly Link[];
  tasks: readonly Task[];
  /** As written, without `^`. Absent when there are none. */
  blockIds?: readonly string[];
  /** In a canvas, the text of each card and label. Each is Markdown of its own, and may have properties. */
  cards?: readonly Span[];
  /** Whether it has a `base` code block. */
  holdsBase?: true;
}
