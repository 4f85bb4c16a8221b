import { createInterface } from 'node:readline/promises';
import { invalidArgument } from '../base/errors';

/** Control characters and direction overrides could redraw the terminal, so names and notes show them escaped. */
const UNSAFE = /(?![\n\t])[\p{Cc}\p{Bidi_Control}]/gu;

function printable(text: string): string {
  return text.replace(UNSAFE, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

export function print(text: string): void {
  process.stdout.write(`${printable(text)}\n`);
}

export function warn(text: string): void {
  process.stderr.write(`${printable(text)}\n`);
}

/**
 * Throws unless the owner wants what has just been listed.
 * @param withoutTerminal Whether to go on where there is no terminal to ask at.
 */
export async function confirm(
  { yes }: { yes?: boolean },
  { withoutTerminal }: { withoutTerminal: boolean },
): Promise<void> {
  if (yes || (withoutTerminal && !process.stdin.isTTY)) return;
  if (!process.stdin.isTTY) throw invalidArgument('Nothing was changed. Add --yes to go on.');
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const typed = await terminal.question('Go on? [y/N] ').finally(() => terminal.close());
  if (!/^y(es)?$/i.test(typed.trim())) throw invalidArgument('Nothing was changed.');
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** A command to paste into a shell, each word quoted where it has to be. */
export function commandLine(...words: string[]): string {
  const quote = (word: string) =>
    process.platform === 'win32' ? `"${word.replaceAll('"', '""')}"` : `'${word.replaceAll("'", "'\\''")}'`;
  return ['vault-gate', ...words.map((word) => (/^[\w./:=-]+$/.test(word) ? word : quote(word)))].join(' ');
}
