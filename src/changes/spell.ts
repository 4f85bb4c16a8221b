import { posix } from 'node:path';
import { extensionOf, linkKey, nameOf, parentOf } from '../base/paths';
import { isRelativeTarget, type LinkResolver } from '../index/resolve';

/**
 * Link text that leads from the note at `from` to `wanted`, in the manner of the text that it replaces: relative,
 * absolute, a path, or a bare name where that is unique.
 */
export function spellTarget(
  links: LinkResolver,
  wanted: string,
  from: string,
  old: string,
  wasRelative: boolean,
): string {
  const path = extensionOf(wanted) === 'md' && extensionOf(old) !== 'md' ? wanted.slice(0, -3) : wanted;
  const relative = posix.relative(`/${parentOf(from)}`, `/${path}`);
  const dotted = relative.startsWith('../') ? relative : `./${relative}`;
  const name = nameOf(wanted).toLowerCase();
  const unique = links.namesakes(linkKey(wanted)).filter((other) => nameOf(other).toLowerCase() === name).length === 1;

  let preferred = [path];
  // Brackets and the like in a folder's name cannot stand in a wikilink.
  if (unique && /[#^|[\]]/.test(parentOf(path))) preferred = [nameOf(path), path];
  else if (old.startsWith('/')) preferred = [`/${path}`];
  else if (isRelativeTarget(old)) preferred = [dotted];
  else if (wasRelative) preferred = [relative, dotted];
  else if (!old.includes('/') && unique) preferred = [nameOf(path), path];
  return [...preferred, wanted].find((target) => links.resolve(target, from) === wanted) ?? `/${wanted}`;
}

/** Whether a target such as `img/a.png` reached `destination` from the note's own folder, not from the vault's root. */
export function isImplicitlyRelative(target: string, from: string, destination: string): boolean {
  const folder = parentOf(from);
  return (
    folder !== '' && target.includes('/') && destination.toLowerCase().startsWith(`${folder}/${target}`.toLowerCase())
  );
}
