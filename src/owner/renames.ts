import { messageOf } from '../base/errors';
import type { Host, HostApp } from '../base/host';
import { foldCase, isWithin, movedPath, nameOf, parentOf, type Move } from '../base/paths';
import { Disk } from '../disk/disk';
import { look, scanFolder, type Found } from '../disk/scan';
import type { Hiding } from '../hiding/hiding';
import { retargetRules } from '../settings/retarget';
import type { SettingsFile } from '../settings/settings-file';

/** `inferred`: only a file inside the folder has been reported so far, which is not enough to move a grant. */
type Rename = Move & { isFolder: boolean; inferred: boolean };

/** Takes the owner's renames in Obsidian, in order, to the rules and then to the holds. */
export class Renames {
  /** Why the waiting renames could not be followed. Nothing is served meanwhile. */
  fault?: string;
  private readonly waiting: Rename[] = [];
  private readonly ownMoves = new Set<Move>();
  private last?: Move;
  private opened?: Disk;

  constructor(
    private readonly file: SettingsFile,
    private readonly root: string,
    private readonly hiding: () => Hiding | undefined,
  ) {}

  /** Wraps the gate's host to note agents' moves. Obsidian reports them like the owner's, and no rule may follow them. */
  watching(host: Host): Host {
    const { app } = host;
    if (!app) return host;
    const rename: HostApp['rename'] = (from, to) => {
      const move = { from, to };
      this.ownMoves.add(move);
      return app.rename(from, to).finally(() => this.ownMoves.delete(move));
    };
    return { ...host, app: { ...app, rename } };
  }

  renamed(from: string, to: string): void {
    const isOwn = [...this.ownMoves].some((move) => move.from === from && move.to === to);
    if (from === to || isOwn || this.isPartOfLast(from, to)) return;
    this.waiting.push((this.last = this.outermost(from, to)));
    this.catchUp();
  }

  /** Renames that cannot be followed yet, as while the settings are damaged, go on waiting. */
  catchUp(): void {
    try {
      for (let rename = this.waiting[0]; rename; rename = this.waiting[0]) {
        const before = this.file.policy();
        const { from, to } = rename;
        const isOldNameInUse = (): boolean => this.namesakesOf(from).some(({ path }) => path !== to);
        const options = { deniesOnly: rename.inferred, isFile: !rename.isFolder, isOldNameInUse };
        this.file.edit((stored) => retargetRules(stored, rename, options));
        this.fault = undefined;
        this.hiding()?.renamed(rename, before);
        this.waiting.shift();
      }
    } catch (error) {
      this.fault = `The rules could not follow a rename, so nothing is served. ${messageOf(error)}`;
    }
  }

  private get disk(): Disk {
    return (this.opened ??= new Disk(this.root));
  }

  /** What is at `path` in any letter case, since a deny covers all of those. */
  private namesakesOf(path: string): Found[] {
    if (path === '') return [{ path, file: this.disk.root, kind: 'folder' }];
    const name = foldCase(nameOf(path));
    return this.namesakesOf(parentOf(path))
      .flatMap((parent) => (parent.kind === 'folder' ? scanFolder(parent) : []))
      .filter((child) => foldCase(nameOf(child.path)) === name);
  }

  /** Obsidian reports a folder's rename once for the folder and once for everything in it. */
  private isPartOfLast(from: string, to: string): boolean {
    const { last } = this;
    if (!last || from === last.from || !isWithin(from, last.from)) return false;
    return movedPath(from, last) === to && !this.disk.locateExactly(last.from);
  }

  /** A file whose old folder is gone moved with that folder, in whichever order the events come. */
  private outermost(from: string, to: string, inferred = false): Rename {
    const [oldFolder, newFolder] = [parentOf(from), parentOf(to)];
    const carried = nameOf(from) === nameOf(to) && newFolder !== '' && !this.disk.locateExactly(oldFolder);
    if (carried) return this.outermost(oldFolder, newFolder, true);
    return { from, to, inferred, isFolder: look(this.disk, to)?.kind !== 'file' };
  }
}
