import fs from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, sep } from 'node:path';
import { invalidArgument } from '../base/errors';
import { hasDotSegment } from '../base/paths';

/** Rules and state name hidden files, and the journal holds their text, so neither may lie where an agent can look. */
export function refuseInside(root: string, path: string, what: string, remedy: string): void {
  const inner = relative(root, realPathOf(path)).replaceAll(sep, '/');
  // A path outside the vault starts with "..", which is a dot segment too.
  if (isAbsolute(inner) || hasDotSegment(inner)) return;
  throw invalidArgument(`${what} ${path} lies inside the vault ${root}, where agents could reach it. ${remedy}`);
}

/** With links resolved as far as the path exists. */
function realPathOf(path: string): string {
  if (fs.existsSync(path)) return fs.realpathSync.native(path);
  return dirname(path) === path ? path : join(realPathOf(dirname(path)), basename(path));
}
