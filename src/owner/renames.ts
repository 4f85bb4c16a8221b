import { messageOf } from '../base/errors';
import type { Host, HostApp } from '../base/host';
import { isWithin, nameOf, parentOf } from '../base/paths';
import { Disk } from '../disk/disk';
import type { Gate } from '../gate/gate';
import { accountFor, straysOf, followMove, mannerOf, type AddedDeny } from '../hiding/follow-move';
import { callersOf, type VaultPolicy } from '../policy/vault-policy';
import { withoutHidden } from '../settings/acl-edit';
import { movedPath, retargetRules, type Move } from '../settings/retarget';
import type { SettingsFile } from '../settings/settings-file';
import type { KeptHidden } from './api';

/** `inferred`: only a file inside the folder has been reported so far. `own`: the gate made the move. */
type Rename = Move & { kind: 'reported' | 'inferred' | 'own' };

/** Takes Obsidian's rename events, in order, to the rules. No agent is answered while one is still to be followed. */
export class Renames {
  /** Why the waiting renames could not be followed. */
  fault?: string;
  private readonly waiting: Rename[] = [];
  private readonly ownMoves = new Set<Move>();
  private readonly kept = new Map<string, { from: string; denies: AddedDeny[] }>();
  private last?: Move;
  private working?: Promise<void>;
  private opened?: Disk;

  constructor(
    private readonly file: SettingsFile,
    private readonly root: string,
    private readonly gate: () => Gate | undefined,
    private readonly onChange: () => void,
  ) {}

  /** The host for the gate, whose own moves Obsidian reports just like the owner's. */
  watching(host: Host): Host {
    const { app } = host;
    if (!app) return host;
    const rename: HostApp['rename'] = async (from, to) => {
      const move = { from, to };
      this.ownMoves.add(move);
      const done = await app.rename(from, to).finally(() => this.ownMoves.delete(move));
      await this.working;
      return done;
    };
    return { ...host, app: { ...app, rename } };
  }

  renamed(from: string, to: string): void {
    if (from === to || this.isPartOfLast(from, to)) return;
    const own = [...this.ownMoves].some((move) => move.from === from && move.to === to);
    if (own && this.copyDenies({ from, to })) return;
    this.waiting.push(own ? { from, to, kind: 'own' } : (this.last = this.outermost(from, to)));
    void this.catchUp();
  }

  get pending(): boolean {
    return this.waiting.length > 0;
  }

  /** Never rejects. Renames that cannot be followed yet, as while the settings are damaged, go on waiting. */
  catchUp(): Promise<void> {
    return (this.working ??= this.followAll().finally(() => this.onChange()));
  }

  keptHidden(): KeptHidden[] {
    return [...this.kept].map(([path, { from }]) => ({ path, from }));
  }

  /** Takes back the denies that kept `path` hidden. */
  show(path: string): void {
    const denies = this.kept.get(path)?.denies ?? [];
    this.file.edit((stored) => {
      for (const { agent, path } of denies) {
        const holder = agent === undefined ? stored : stored.agents?.find(({ id }) => id === agent);
        if (holder) holder.acl = withoutHidden(holder.acl, path) ?? holder.acl;
      }
    });
    this.dismiss(path);
  }

  dismiss(path: string): void {
    this.kept.delete(path);
  }

  private get disk(): Disk {
    return (this.opened ??= new Disk(this.root));
  }

  private async followAll(): Promise<void> {
    try {
      // Lets the caller record this run before it can end.
      await Promise.resolve();
      for (let rename = this.waiting[0]; rename; rename = this.waiting[0]) {
        await this.follow(rename);
        this.waiting.shift();
      }
      this.fault = undefined;
    } catch (error) {
      this.fault = `The rules could not follow a rename, so nothing is served. ${messageOf(error)}`;
    }
    this.working = undefined;
  }

  private async follow(rename: Rename): Promise<void> {
    const before = this.file.policy();
    const now = this.waiting.slice(1).reduce(after, rename.to);
    const guard = this.gate()?.guard;
    const strays = guard ? straysOf(guard, before, this.disk, rename.from, now) : [];
    const added = await followMove(this.file, this.disk, rename, {
      now,
      deniesOnly: rename.kind !== 'reported',
      unsettled: strays.length > 0,
      piecemeal: rename.kind === 'own',
    });
    this.tellGuard(before, rename, strays);
    const notices = [...this.kept];
    this.kept.clear();
    for (const [path, { from, denies }] of notices) {
      const moved = denies.map((deny) => ({ ...deny, path: after(deny.path, rename) }));
      this.kept.set(after(path, rename), { from, denies: moved });
    }
    if (added.length === 0) return;
    const path = added.find((deny) => isWithin(rename.to, deny.path))?.path ?? rename.to;
    this.kept.set(path, { from: rename.from, denies: [...(this.kept.get(path)?.denies ?? []), ...added] });
  }

  /**
   * The quick way for the gate's own moves, which come by the thousand and never widen a rule: what hides the file by
   * name goes on hiding it. False when that may not be enough.
   */
  private copyDenies(move: Move): boolean {
    try {
      const before = this.file.policy();
      const mayShow = callersOf(before).some((caller) => {
        const access = before.access(caller);
        return !access || (!access.allows('read', move.from) && access.allows('read', move.to));
      });
      if (mayShow) return false;
      this.file.edit((stored) =>
        retargetRules(stored, move, mannerOf(this.disk, move, { deniesOnly: true, isFile: true })),
      );
      this.tellGuard(before, move);
      return true;
    } catch {
      return false;
    }
  }

  private tellGuard(before: VaultPolicy, { from }: Move, strays: string[] = []): void {
    const guard = this.gate()?.guard;
    if (!guard) return;
    accountFor(guard, before, from, strays);
    guard.observe(this.file.policy());
  }

  /** Obsidian reports a folder's rename once for the folder and once for everything in it. */
  private isPartOfLast(from: string, to: string): boolean {
    const { last } = this;
    return !!last && from !== last.from && after(from, last) === to && !this.disk.locateExactly(last.from);
  }

  /** A file whose old folder is gone moved with that folder, in whichever order the events come. */
  private outermost(from: string, to: string, kind: Rename['kind'] = 'reported'): Rename {
    const [oldFolder, newFolder] = [parentOf(from), parentOf(to)];
    const carried = nameOf(from) === nameOf(to) && newFolder !== '' && !this.disk.locateExactly(oldFolder);
    return carried ? this.outermost(oldFolder, newFolder, 'inferred') : { from, to, kind };
  }
}

function after(path: string, move: Move): string {
  return isWithin(path, move.from) ? movedPath(path, move) : path;
}
