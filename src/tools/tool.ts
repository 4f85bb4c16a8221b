import type * as z from 'zod';
import type { Tier } from '../policy/scopes';
import type { View } from '../view/view';

/** Anything that a door can ask of a vault. It runs only through the dispatch, and holds only the caller's view. */
export interface Operation<Input extends z.ZodObject = z.ZodObject, Result = unknown> {
  name: string;
  /** All must be held. They also decide the rate tier. */
  scopes: readonly string[];
  /** The bucket for a call with these arguments, which are not checked yet, where the scopes would name another. */
  tier?(sent: Record<string, unknown>): Tier | undefined;
  input: Input;
  /**
   * For the audit log, when a reply holds less than the files that the call opens and the notes that its rows name:
   * only `names`, sizes and times, or only the notes in its `rows`.
   */
  shows?: 'names' | 'rows';
  /** Set for a tool that makes one edit in many files, so that a dry run need only show the first few. */
  showsSample?: boolean;
  run(view: View, args: z.output<Input>): Result | Promise<Result>;
}

export interface ToolResult {
  /** The first content block. */
  json: object;
  /** A file's text, verbatim, as the second block. */
  text?: string;
  /** An image as the second block; `data` is base64. */
  image?: { data: string; mimeType: string };
}

/** An operation that MCP clients list and call. */
export interface Tool<Input extends z.ZodObject = z.ZodObject> extends Operation<Input, ToolResult> {
  description: string;
  annotations: Record<string, boolean>;
}

/** A tool as its file states it, where `annotations` may be left to the default of its kind. */
export type Declared<T> = Omit<T, 'annotations'> & Partial<Pick<Tool, 'annotations'>>;

export function defineOperation<Input extends z.ZodObject, Result>(
  operation: Operation<Input, Result>,
): Operation<Input, Result> {
  return operation;
}

export function defineTool<Input extends z.ZodObject>(tool: Declared<Tool<Input>>): Tool<Input> {
  return { annotations: { readOnlyHint: true, openWorldHint: false }, ...tool };
}
