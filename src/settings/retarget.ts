import { isWithin, movedPath, type Move } from '../base/paths';
import { isDeny, Pattern, type Sense } from '../policy/pattern';
import { renamePattern } from '../policy/pattern-edit';
import type { Acl } from '../policy/schema';
import { covers } from '../policy/scopes';
import { PATH_LISTS, type Stored } from './stored';

export interface RetargetOptions {
  /** Picks from a config file's `vaults`. */
  vaultId?: string;
  /** Copies what denies to the new place, and changes nothing else. */
  deniesOnly: boolean;
  isFile: boolean;
  /** If so, what hides the old name stays, as well as being copied. */
  isOldNameInUse?: () => boolean;
}

/** Points the patterns that name `from` at `to`, in the vault's rules and in every agent's. */
export function retargetRules(stored: Stored, move: Move, options: RetargetOptions): void {
  const vault = stored.vaults?.find(({ id }) => id === options.vaultId);
  for (const { acl } of [stored, vault ?? {}, ...(stored.agents ?? [])] as { acl?: Acl }[]) {
    if (acl) retargetAcl(acl, move, options);
  }
  if (stored.promptsFolder && !options.deniesOnly && isWithin(stored.promptsFolder, move.from)) {
    stored.promptsFolder = movedPath(stored.promptsFolder, move);
  }
}

function retargetAcl(acl: Acl, { from, to }: Move, options: RetargetOptions): void {
  const follow = (text: string, sense: Sense, hides = sense === 'deny'): string[] => {
    if (options.deniesOnly && sense === 'allow') return [text];
    // Nothing lies below a file, so a pattern that only leads towards it has nothing to follow.
    if (options.isFile && !new Pattern(text, sense).matches(from)) return [text];
    const followed = renamePattern(text, sense, from, to);
    const stillNeeded =
      !followed.includes(text) && hides && (options.deniesOnly || options.isOldNameInUse?.() === true);
    return stillNeeded ? [text, ...followed] : followed;
  };
  for (const field of PATH_LISTS) {
    const list = acl[field];
    const followed = list?.flatMap((entry) =>
      isDeny(entry) ? follow(entry.slice(1), 'deny').map((text) => `!${text}`) : follow(entry, 'allow'),
    );
    if (followed?.some((entry, index) => entry !== list?.[index])) acl[field] = [...new Set(followed)];
  }
  acl.rules &&= acl.rules
    .flatMap(({ glob, scopes }) =>
      follow(glob, scopes.length === 0 ? 'deny' : 'allow', !covers(scopes, 'read:notes')).map((glob) => ({
        glob,
        scopes,
      })),
    )
    .filter((rule, index, rules) => JSON.stringify(rule) !== JSON.stringify(rules[index + 1]));
}
