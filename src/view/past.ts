import type { Audit, AuditEntry } from '../audit/audit';
import { callsOf } from '../audit/reports';
import { Pacer } from '../base/pace';
import { isWithin } from '../base/paths';
import { DAY_MS } from '../base/time';
import type { Drafts } from '../changes/drafts';
import type { VisibleFiles } from '../index/visible-files';
import type { Answer, Answers } from '../journal/answers';
import type { Change, Proposal, Touch } from '../journal/change';
import type { Journal } from '../journal/journal';
import { pathsOf } from '../journal/steps';
import type { Call } from '../policy/call';

type SeenCall = Omit<AuditEntry, 'bytes'> & { bytes?: number };

export interface PastParts {
  files: VisibleFiles;
  journal: Journal;
  drafts: Pick<Drafts, 'of'>;
  answers: Pick<Answers, 'since'>;
  now: () => number;
  audit: Pick<Audit, 'entries'>;
}

/** What has happened in the vault, as far as the caller may know it. */
export class Past {
  readonly #call: Call;
  readonly #parts: PastParts;

  constructor(call: Call, parts: PastParts) {
    this.#parts = parts;
    this.#call = call;
  }

  /** The caller's own changes at or below `path`, newest first, as far as the one that `isLast`. */
  changes(path: string, isLast: (change: Change, position: number) => boolean): Promise<Change[]> {
    const { access, settings } = this.#call;
    const { journal } = this.#parts;
    return journal.locked(async () => {
      journal.expire(settings.journal);
      const pacer = new Pacer();
      const changes: Change[] = [];
      const items = journal.ledger.of(access.agent);
      for (let at = items.length - 1; at >= 0; at--) {
        const [change] = this.#narrowed(journal.describe(items[at] as (typeof items)[number]), path);
        if (change && isLast(change, changes.push(change) - 1)) break;
        if (pacer.due()) await pacer.pause();
      }
      return changes;
    });
  }

  /** What the caller asked for and the owner has not answered. Link repairs are the owner's matter. */
  async pending(path: string): Promise<(Proposal & { isLeftOut: boolean })[]> {
    const { parts } = await this.#parts.drafts.of(this.#call.access.agent);
    return parts.flatMap(({ proposal, problem }) => this.#narrowed({ ...proposal, isLeftOut: !!problem }, path));
  }

  /** What the owner said to the caller's proposals, the latest answer first. */
  async answered(path: string): Promise<Answer[]> {
    const { access, settings } = this.#call;
    const answers = await this.#parts.answers.since(this.#parts.now() - settings.journal.days * DAY_MS);
    return answers.flatMap((answer) => (answer.agent === access.agent ? this.#narrowed(answer, path) : []));
  }

  /** The calls of one agent or all at or below `folder`, newest first, without those on paths outside the caller's view. */
  async calls(folder: string, agent?: string): Promise<Pick<SeenCall[], 'length' | 'at'>> {
    const { access } = this.#call;
    const { files, audit } = this.#parts;
    const index = await files.index(access);
    const pacer = new Pacer();
    const shows = memoized((path) => path === '' || !!index.get(path) || index.holdsFiles(path));
    const mayRead = memoized((path) => access.hideTags.length === 0 && access.allows('read', path));
    // Where the caller sees no file, a failed call could betray a hidden one. Under hideTags, so could one that worked.
    const inView = ({ path = '', code }: AuditEntry): boolean =>
      isWithin(path, folder) && (shows(path) || (code === 'ok' && mayRead(path)));
    const calls: AuditEntry[] = [];
    let count = 0;
    for (const entry of await callsOf(await audit.entries())) {
      if (entry.agent === (agent ?? entry.agent) && inView(entry)) calls.push(entry);
      if (++count % 64 === 0 && pacer.due()) await pacer.pause();
    }
    const at = (position: number): SeenCall | undefined => {
      const entry = calls[position];
      // What another agent was shown may take in hidden files, and even which visible ones it got depends on them.
      const { bytes, seen } = entry?.agent === access.agent ? entry : { bytes: undefined, seen: [] };
      return (
        entry && { ...entry, code: entry.told ?? entry.code, bytes, seen: seen?.filter((path) => index.get(path)) }
      );
    };
    return { length: calls.length, at };
  }

  /** Keeps the files that the caller's rules still reach, under the paths that it asked for. */
  #narrowed<T extends { files: Touch[] }>(record: T, folder: string): T[] {
    const { access } = this.#call;
    const reachable = (path: string): boolean => access.allows('read', path) || access.allows('write', path);
    const files = record.files
      .map(({ asked, ...file }) => ({ ...file, path: asked ?? file.path }))
      .filter((file) => pathsOf(file).every(reachable) && pathsOf(file).some((path) => isWithin(path, folder)));
    // A request to run a command has no files.
    return files.length > 0 || (record.files.length === 0 && folder === '') ? [{ ...record, files }] : [];
  }
}

function memoized(test: (path: string) => boolean): (path: string) => boolean {
  const known = new Map<string, boolean>();
  return (path) => known.get(path) ?? known.set(path, test(path)).get(path) === true;
}
