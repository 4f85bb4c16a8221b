import { lookup } from 'mrmime';
import { extensionOf } from '../../base/paths';

const OBSIDIAN_TYPES = new Map([
  ['canvas', 'application/json'],
  ['base', 'text/yaml'],
]);

export function contentTypeOf(path: string): string {
  const extension = extensionOf(path);
  // mrmime's table is a plain object, so a file named `a.constructor` finds a function in it.
  const type: unknown = OBSIDIAN_TYPES.get(extension) ?? lookup(extension);
  return typeof type === 'string' ? type : 'application/octet-stream';
}
