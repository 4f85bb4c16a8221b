// Small helpers for the parsers.

/** A value that was read from a text, and where it ends there. */
export type Read<Result> = { value: Result; end: number } | undefined;

/** The value, if it takes up all of `text`. */
export function whole<Result>(read: Read<Result>, text: string): Result | undefined {
  return read?.end === text.length ? read.value : undefined;
}

/** `pattern` must be sticky. */
export function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}
