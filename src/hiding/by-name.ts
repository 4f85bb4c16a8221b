import { remember } from '../base/lists';
import { foldCase, isWithin } from '../base/paths';
import type { Access } from '../policy/access';
import { unmarkedNames } from './marks';
import type { Pass } from './pass';
import { isKeptFrom, isKeptFromAnyone, names, originOf, type FileRecord } from './records';

/** Holds a file whose name, or that of a new folder above it, is a hidden one with a sync or backup mark. */
export class NameJudge {
  private readonly newFolders = new Map<string, boolean>();
  private readonly unmarked = new Map<string, string[]>();
  private secrets?: Map<string, FileRecord>;

  /** @param sureOnly Leaves out the marks that people also give to notes of their own. */
  constructor(
    private readonly pass: Pass,
    private readonly sureOnly: boolean,
  ) {}

  /** @param isShown Whether the caller can read this file's text elsewhere. */
  judge(record: FileRecord, isShown: (caller: Access) => boolean): void {
    if (record.size === 0 || record.print?.isBlank || record.accepted) return;
    const { pass } = this;
    const parts = record.path.split('/');
    for (const [depth, part] of parts.entries()) {
      for (const name of this.namesFor(part)) {
        const from = parts.with(depth, name).join('/');
        const source = pass.get(from) ?? this.secretLike(from);
        const hiddenFrom = pass.rules.keptFrom(from, source);
        const author = pass.arrivals.get(record.path)?.expected?.agent;
        if (hiddenFrom.length === 0 || (author !== undefined && names(hiddenFrom, author))) continue;
        const isFolder = depth < parts.length - 1;
        if (isFolder && !this.isNew(parts.slice(0, depth + 1).join('/'))) continue;
        const agents = pass.rules.agents(
          (caller) => names(hiddenFrom, caller.agent) && !isKeptFrom(record, caller.agent) && !isShown(caller),
        );
        pass.hold(record.path, { agents, from: source ? originOf(source) : from });
      }
    }
  }

  /** The hidden or held file that has this path in another letter case. */
  private secretLike(path: string): FileRecord | undefined {
    this.secrets ??= new Map(
      this.pass
        .all()
        .filter(isKeptFromAnyone)
        .map((record) => [foldCase(record.path), record]),
    );
    return this.secrets.get(foldCase(path));
  }

  private namesFor(name: string): string[] {
    return remember(this.unmarked, name, () => unmarkedNames(name, this.sureOnly));
  }

  /** Whether nothing in the folder was there, and free of a hold, before this pass. */
  private isNew(folder: string): boolean {
    const isOld = ({ path }: FileRecord): boolean => isWithin(path, folder) && this.pass.wasInUse(path);
    return remember(this.newFolders, folder, () => !this.pass.all().some(isOld));
  }
}
