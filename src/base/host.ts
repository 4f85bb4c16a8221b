import { GateError } from './errors';

/** What differs between Obsidian and the command line. Paths are vault-relative and already allowed. */
export interface Host {
  /** The name of the vault's configuration folder, such as the default that Obsidian creates. */
  configDir: string;
  /** The text of each page of a PDF, from `first` (counted from 1), until `enough` says so. */
  pdfText: (bytes: Uint8Array, first: number, enough: (page: string) => boolean) => Promise<PdfText>;
  /** Absent when Obsidian is closed. */
  app?: HostApp;
}

export interface PdfText {
  pageCount: number;
  pages: string[];
}

export interface HostApp {
  /** Writes the unsaved typing of every open editor to disk. Quick when there is none. */
  saveEditors(): Promise<void>;
  /** Makes open editors take in files that were just written, before their autosave can put older text back. */
  written(paths: readonly string[]): Promise<void>;
  /**
   * Moves a file, with no dialog and no link rewriting, so that tabs and sync follow. The target's folder exists.
   * False, with nothing done, when Obsidian does not list the file or would respell the name.
   */
  rename(from: string, to: string): Promise<boolean>;
  /** Moves a file to the vault's `.trash`. False, with nothing done, when Obsidian does not list it. */
  trash(path: string): Promise<boolean>;
  /** Resolves once a template plugin has finished rewriting a note that was just created with this text. */
  settle(path: string, text: string): Promise<void>;
  /** Whether a template plugin is still at work on this note, and will put its own copy over any change. */
  isBeingFilledIn(path: string): boolean;
  /** Undefined when Templater is not running, or Obsidian does not say. */
  templaterRunsOnNewNotes(): boolean | undefined;
  /** The active file, unless it lies outside the vault. */
  activePath(): string | undefined;
  open(path: string): Promise<void>;
  /** A command's display name, if it exists. */
  commandName(id: string): string | undefined;
  /** False when the command is missing or cannot run now. */
  runCommand(id: string): boolean;
}

export function requireApp(app: HostApp | undefined, feature: string): HostApp {
  if (app) return app;
  throw new GateError('unsupported', `${feature} needs Obsidian, and this vault is served from the command line.`);
}
