import { invalidArgument } from '../base/errors';
import { foldCase, normalizePath } from '../base/paths';
import { literalPath, readPathsHiding } from '../policy/pattern-edit';
import type { Acl } from '../policy/schema';
import type { AclEdit } from './edits';
import { isDeny } from './stored';

export function editedAcl(acl: Acl | undefined, edit: AclEdit): Acl {
  const fields = new Map<string, unknown>(Object.entries(acl ?? {}));
  for (const [field, value] of Object.entries(edit)) {
    if (value === null) fields.delete(field);
    else if (value !== undefined) fields.set(field, value);
  }
  return Object.fromEntries(fields);
}

/** The paths that `readPaths` denies by name. */
export function hiddenPaths(acl: Acl | undefined): string[] {
  return (acl?.readPaths ?? []).flatMap((entry) => deniedName(entry) ?? []);
}

/** `readsAll` says what an omitted `readPaths` allows, which the list must go on allowing once it exists. */
export function withHidden(acl: Acl | undefined, paths: string[], readsAll = !acl?.strictReadDefault): Acl {
  let readPaths = acl?.readPaths;
  for (const path of paths.map(normalizePath)) {
    if (path === '') throw invalidArgument('Choose a file or folder. To hide the whole vault, empty the read list.');
    readPaths = readPathsHiding({ readPaths, strictReadDefault: !readsAll }, path);
  }
  return { ...acl, readPaths };
}

/** Replaces what is denied by name. */
export function withOnlyHidden(acl: Acl | undefined, paths: string[], readsAll: boolean): Acl {
  const readPaths = acl?.readPaths?.filter((entry) => deniedName(entry) === undefined);
  return withHidden({ ...acl, readPaths }, paths, readsAll);
}

/** Undefined when no entry hides `path` by name. */
export function withoutHidden(acl: Acl | undefined, path: string): Acl | undefined {
  const folded = foldCase(normalizePath(path));
  const readPaths = acl?.readPaths?.filter((entry) => {
    const name = deniedName(entry);
    return name === undefined || foldCase(name) !== folded;
  });
  return readPaths?.length === acl?.readPaths?.length ? undefined : { ...acl, readPaths };
}

export function withTag(acl: Acl | undefined, tag: string, hidden: boolean): Acl {
  const bare = (name: string) => name.trim().replace(/^#/, '').normalize('NFC');
  const others = (acl?.hideTags ?? []).filter((other) => foldCase(bare(other)) !== foldCase(bare(tag)));
  return { ...acl, hideTags: hidden ? [...others, bare(tag)] : others };
}

function deniedName(entry: string): string | undefined {
  return isDeny(entry) ? literalPath(entry) : undefined;
}
