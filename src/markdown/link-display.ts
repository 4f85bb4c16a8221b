import { shownName } from '../base/paths';
import type { Link } from './note';

/** The text that Obsidian shows for a link in the file `source`; without `link`, for a link to that file. */
export function displayText(source: { path: string; text: string }, link?: Link): string {
  if (!link) return shownName(source.path);
  const written = source.text.slice(link.start, link.end).replace(/^!/, '');
  const given = written.startsWith('[[') && written.endsWith(']]') ? afterBar(written) : beforeAddress(written);
  return given || [link.target, ...(link.subpath?.split('#') ?? [])].filter(Boolean).join(' > ');
}

function afterBar(wikilink: string): string {
  return wikilink.includes('|') ? wikilink.slice(wikilink.indexOf('|') + 1, -2).trim() : '';
}

function beforeAddress(link: string): string {
  return link.includes('](') ? link.slice(1, link.lastIndexOf('](')) : '';
}
