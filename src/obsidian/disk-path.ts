import { FileSystemAdapter, type Vault } from 'obsidian';

/**
 * Our spelling of a path that Obsidian gave. Obsidian shows a no-break space, which the name of every macOS screenshot
 * holds, as a plain space, and a rule spelled that way would match nothing.
 */
export function diskPath({ adapter }: Vault, listedPath: string): string {
  if (!(adapter instanceof FileSystemAdapter) || listedPath === '/') return listedPath;
  const segments = adapter.getFullPath(listedPath).split(/[\\/]/);
  return segments.slice(-listedPath.split('/').length).join('/').normalize('NFC');
}
