import { revisionOf } from '../base/bytes';
import { GateError } from '../base/errors';
import { LIMITS } from '../base/limits';
import { ancestorsOf, extensionOf, foldCase, joinPath, parentOf } from '../base/paths';
import type { Disk, DiskFile, Located } from '../disk/disk';
import type { Sibling, Siblings } from '../disk/siblings';
import { lstat } from '../disk/system';
import { Fingerprint, fingerprintOf as printOf } from '../hiding/fingerprint';
import type { FileSource } from '../index/open-file';
import type { VisibleFiles } from '../index/visible-files';
import type { Plan, Step } from '../journal/change';
import { unmadeIdentity } from '../journal/identities';

const SKETCH_PIECES = 12;

/** Where a new file would really go, and the folders that must be made for it. */
export interface Vacancy {
  path: string;
  newFolders: string[];
}

/** A place, or what is in the way and at which segment of the path. */
export type Placement = Vacancy | { occupant: string; segment: number };

export interface StageParts {
  disk: Disk;
  siblings: Siblings;
  files: Pick<VisibleFiles, 'onDisk'>;
  now: () => number;
}

/** The vault as it will be after the steps so far. Knows no caller, and changes nothing. */
export class Stage implements FileSource {
  readonly plan: Plan = { steps: [], made: [], prune: [] };
  /** By real path: new content, the disk path of a file that only moved, or null for one that is gone. */
  readonly overlay: Map<string, DiskFile | string | null>;
  /** Staged files and folders, by their path in any case. */
  private readonly names: Map<string, { path: string; folder: boolean }>;
  /** The step that last wrote a path, which a further write joins. */
  private readonly writes = new Map<string, Step & { after: Buffer }>();
  private readonly onDisk: FileSource;
  private bytes = 0;

  /** @param base A stage whose steps count as made already. It is left as it is. */
  constructor(
    private readonly parts: StageParts,
    base?: Stage,
  ) {
    this.overlay = new Map(base?.overlay);
    this.names = new Map(base?.names);
    this.onDisk = parts.files.onDisk();
  }

  realPath(path: string): string | undefined {
    return this.overlay.has(path) ? path : this.onDisk.realPath(path);
  }

  read(path: string): DiskFile | undefined {
    const staged = this.overlay.get(path);
    if (staged === undefined) return this.onDisk.read(path);
    const file = typeof staged === 'string' ? this.onDisk.read(staged) : staged;
    return file ? { ...file, path, spelled: file.path === path ? file.spelled : undefined } : undefined;
  }

  /** Judges `path` as a new name. The file at `self` is not in its own way. */
  place(path: string, self?: string): Placement {
    const { disk, siblings } = this.parts;
    const segments = path.split('/');
    const newFolders: string[] = [];
    let onDisk: Located | undefined = { path: '', file: disk.root };
    let real = '';
    for (const [segment, name] of segments.entries()) {
      const last = segment === segments.length - 1;
      real = joinPath(real, name);
      const staged = this.names.get(foldCase(real));
      if (staged && staged.path !== self) {
        if (last || !staged.folder || staged.path !== real) return { occupant: staged.path, segment };
        onDisk = undefined;
        continue;
      }
      const others: Sibling[] = onDisk ? siblings.like(onDisk, name) : [];
      const other = others.find(
        (sibling) => this.overlay.get(sibling.path) !== null && !(last && sibling.path === self),
      );
      onDisk = other?.kind === 'link' ? disk.locate(other.path) : other;
      if (!other) {
        if (!last) newFolders.push(real);
      } else if (last || other.path !== real || !onDisk || !lstat(onDisk.file)?.isDirectory()) {
        return { occupant: other.path, segment };
      } else real = onDisk.path;
    }
    return { path: real, newFolders };
  }

  create(place: Vacancy, step: Step & { kind: 'create' }): void {
    this.claim(place);
    const now = this.parts.now();
    const identity = (step.identity ??= unmadeIdentity());
    const file = {
      path: step.path,
      mtime: now,
      ctime: now,
      changed: now,
      mode: step.mode ?? 0o644,
      inode: step.inode ?? '0',
      identity,
    };
    this.write(step, file);
    // A file that comes back from the trash is known there by its bytes, so those stay as they are.
    if (step.inode !== undefined) this.writes.delete(step.path);
  }

  update(file: DiskFile & { bytes: Buffer }, after: Buffer, asked?: string): void {
    const earlier = this.writes.get(file.path);
    const { path, identity, bytes: before } = file;
    if (!earlier) return this.write({ kind: 'update', path, asked, identity, before, after }, file);
    this.count(after.length - earlier.after.length);
    earlier.after = after;
    this.overlay.set(file.path, { ...file, size: after.length, bytes: after });
  }

  remove({ path, spelled, identity, bytes, mode, inode }: DiskFile & { bytes: Buffer }, erase?: boolean): void {
    this.push({ kind: 'delete', path, spelled, identity, before: bytes, mode, inode, erase }, bytes.length);
    this.vacate(path);
  }

  move(file: DiskFile, place: Vacancy, toSpelled?: string): void {
    const { path: from, spelled, identity, bytes, size } = file;
    const { disk } = this.parts;
    if ((disk.masksCase || disk.skipsCaseRenames) && foldCase(from) === foldCase(place.path)) {
      // Such a disk takes both names for one file, and would do nothing.
      const detour = joinPath(parentOf(from), `${revisionOf(from)}.${extensionOf(from) || 'tmp'}`);
      this.move(file, { path: detour, newFolders: [] });
      return this.move({ ...file, path: detour, spelled: undefined }, place, toSpelled);
    }
    const content = this.overlay.get(from) ?? from;
    const known = { identity, fingerprint: fingerprintOf(file), sketch: bytes && sketchOf(bytes, size) };
    this.push({ kind: 'move', path: from, spelled, to: place.path, toSpelled, ...known }, 0);
    this.vacate(from);
    this.claim(place);
    this.overlay.set(place.path, content);
  }

  /** Removes the folders from `folder` down that held `files`, where the change leaves them empty. */
  pruneWithin(folder: string, files: readonly string[]): void {
    const folders = new Set(files.flatMap(ancestorsOf));
    for (const above of folders) if (above.length >= folder.length) this.plan.prune.push(above);
  }

  private write(step: Step & { after: Buffer }, file: Omit<DiskFile, 'bytes' | 'size'>): void {
    this.push(step, step.after.length + (step.kind === 'update' ? step.before.length : 0));
    this.writes.set(step.path, step);
    this.overlay.set(step.path, { ...file, size: step.after.length, bytes: step.after });
  }

  private claim({ path, newFolders }: Vacancy): void {
    for (const folder of newFolders) this.names.set(foldCase(folder), { path: folder, folder: true });
    this.names.set(foldCase(path), { path, folder: false });
    this.plan.made.push(...newFolders);
  }

  private vacate(path: string): void {
    this.overlay.set(path, null);
    this.writes.delete(path);
    this.names.delete(foldCase(path));
  }

  private push(step: Step, bytes: number): void {
    if (this.plan.steps.push(step) > LIMITS.changeFiles) throw tooMuch(`${LIMITS.changeFiles} files`);
    this.count(bytes);
  }

  private count(bytes: number): void {
    if ((this.bytes += bytes) > LIMITS.changeBytes) throw tooMuch(`${LIMITS.changeBytes} bytes`);
  }
}

/** Changes with a file's content. A large attachment is not hashed for it. */
export function fingerprintOf({ bytes, size, mtime }: DiskFile): string {
  return bytes && size <= LIMITS.noteBytes ? revisionOf(bytes) : `${size} ${mtime}`;
}

/** A few pieces of a file, which tell whether another holds most of it. */
function sketchOf(bytes: Buffer, size: number): [string, string] {
  const { hash, pieces } = printOf(bytes, size);
  return new Fingerprint(hash, pieces.slice(0, SKETCH_PIECES)).toJSON();
}

function tooMuch(limit: string): GateError {
  return new GateError('too_large', `One change touches at most ${limit}. Split it into smaller ones.`);
}
