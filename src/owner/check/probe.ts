/** The host did not do as its contract says. The message is fit for the report. */
export class CheckFailure extends Error {}

/** What the installation check needs of Obsidian beyond the host's contract. Paths start at the vault's root. */
export interface Probe {
  /** Lines for the report, such as Obsidian's version. They name nothing in the vault. */
  facts(): string[];
  isListed(path: string): boolean;
  /** Opens a note in a tab of its own. */
  edit(path: string): Promise<ProbeEditor>;
  /** Whether `condition` came to hold within a few seconds. */
  until(condition: () => boolean | Promise<boolean>): Promise<boolean>;
}

export interface ProbeEditor {
  /** Types at the start of the note, and saves nothing. */
  type(text: string): void;
  text(): string;
  path(): string | undefined;
  /** Whether the editor says when it holds unsaved typing, which is undocumented. */
  reportsTyping: boolean;
  close(): void;
}
