import { readFiles } from './folders';

/** The vault's files, without its trash and settings. */
export function notesIn(root, encoding) {
  return Object.fromEntries(Object.entries(readFiles(root, encoding)).filter(([file]) => !file.startsWith('.')));
}

/**
 * Makes a change after a dry run of it, and undoes it. Neither of those may leave a byte changed.
 * Gives the reply, and the text of each file that the change had touched: null for one that it removed.
 */
export async function madeAndUndone({ call, root }, tool, args) {
  const before = notesIn(root);
  const rehearsal = await call(tool, { ...args, dry_run: true });
  expect(notesIn(root)).toEqual(before);
  const reply = await call(tool, args);
  expect(reply.code).toBe(rehearsal.code);
  const after = notesIn(root);
  const paths = Object.keys({ ...before, ...after }).filter((file) => before[file] !== after[file]);
  if (reply.change) expect(await call('undo', { change: reply.change })).toMatchObject({ undone: reply.change });
  expect(notesIn(root)).toEqual(before);
  return { reply, touched: Object.fromEntries(paths.map((file) => [file, after[file] ?? null])) };
}
