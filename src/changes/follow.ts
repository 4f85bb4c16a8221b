import { append } from '../base/lists';
import { letWatcherReport, Pacer } from '../base/pace';
import { extensionOf, joinPath, nameOf, parentOf } from '../base/paths';
import { birthOf, type DiskFile } from '../disk/disk';
import { Fingerprint, fingerprintOf as printOf, fingerprintSchema } from '../hiding/fingerprint';
import type { Step } from '../journal/change';
import { isUnmade, type Identities } from '../journal/identities';
import { fingerprintOf } from './stage';
import type { Transaction } from './transaction';

/** A recorded step, pointed at where its file is now. */
export interface Followed {
  step: Step;
  recorded: Step;
  /**
   * `same`: the very file, or one that nothing tells from it. `alike`: another file has its name and most of its
   * content, as after an editor saved by replacing it. `lost`: no visible file is either.
   */
  match: 'same' | 'alike' | 'lost';
}

/** Finds the files of recorded steps among those that the caller sees. A file that only has the name is not taken. */
export async function follow(
  transaction: Transaction,
  identities: Identities,
  steps: readonly Step[],
): Promise<Followed[]> {
  const finder = new Finder(transaction);
  const pacer = new Pacer();
  /** By recorded path, the files that the steps so far have met. */
  const met = new Map<string, Place>();
  const followed: Followed[] = [];
  await identities.load();
  for (const recorded of steps) {
    const identity = recorded.identity && identities.current(recorded.identity);
    let step: Step = { ...recorded, identity };
    let place: Place = { path: step.path, match: 'same' };
    if (step.kind !== 'create') place = met.get(step.path) ?? (await finder.placeOf(step));
    if (place.path !== step.path) step = { ...step, path: place.path, asked: undefined, spelled: undefined };
    met.set(recorded.path, place);
    if (step.kind === 'move') {
      const to = mergedPath(recorded.path, step.to, step.path);
      if (to === undefined) place = { ...place, match: 'lost' };
      met.set(step.to, { ...place, path: to ?? step.to });
      if (to !== undefined && to !== step.to) step = { ...step, to, toSpelled: undefined };
    }
    followed.push({ step, recorded, match: place.match });
    if (pacer.due()) await pacer.pause();
  }
  return followed;
}

/** A move and a later one merge if one changed the folder and the other the name. */
function mergedPath(base: string, wanted: string, current: string): string | undefined {
  const [folder, name] = [parentOf, nameOf].map((part) => {
    if (part(current) === part(base) || part(current) === part(wanted)) return part(wanted);
    return part(wanted) === part(base) ? part(current) : undefined;
  });
  return folder === undefined || name === undefined ? undefined : joinPath(folder, name);
}

type Place = Pick<Followed, 'match'> & { path: string };

class Finder {
  /** The visible paths that have not been looked at, by their files' time of creation. */
  private unread?: Map<number | undefined, string[]>;
  private readonly read = new Map<string | undefined, string>();

  constructor(private readonly transaction: Transaction) {}

  async placeOf(step: Step): Promise<Place> {
    const { path, identity } = step;
    const here = this.fileAt(path);
    if (here && identity !== undefined && here.identity === identity) return { path, match: 'same' };
    const renamed = identity === undefined ? undefined : await this.find(identity);
    if (renamed && extensionOf(renamed.path) === extensionOf(path)) return { path: renamed.path, match: 'same' };
    if (!here || !resembles(here, step)) return { path, match: 'lost' };
    return { path, match: identity === undefined || isUnmade(identity) ? 'same' : 'alike' };
  }

  private fileAt(path: string): DiskFile | undefined {
    const found = this.transaction.find(path);
    return 'file' in found && found.file.path === path ? found.file : undefined;
  }

  private async find(identity: string): Promise<DiskFile | undefined> {
    const unread = (this.unread ??= await this.list());
    const born = birthOf(identity);
    const pacer = new Pacer();
    for (const time of [undefined, born]) {
      for (const path of unread.get(time) ?? []) {
        this.read.set(this.fileAt(path)?.identity, path);
        if (pacer.due()) await pacer.pause();
      }
      unread.delete(time);
    }
    const path = this.read.get(identity);
    return path === undefined ? undefined : this.fileAt(path);
  }

  /** Staged files are listed under `undefined`, as the index does not have their times. */
  private async list(): Promise<Map<number | undefined, string[]>> {
    await letWatcherReport();
    const paths = new Map<number | undefined, string[]>([[undefined, [...this.transaction.stage.overlay.keys()]]]);
    for (const { ctime, path } of (await this.transaction.index()).files()) append(paths, ctime, path);
    return paths;
  }
}

/** Whether a file holds most of what the step's own file held. */
function resembles(file: DiskFile, step: Step): boolean {
  const { bytes, size } = file;
  if (step.kind === 'move') {
    // The first release recorded nothing else to know a file by.
    if (fingerprintOf(file) === step.fingerprint || !(step.sketch ?? step.identity)) return true;
    return !!bytes && !!step.sketch && printOf(bytes, size).holdsMostOf(fingerprintSchema.parse(step.sketch));
  }
  // A delete must find the very bytes, and an abridged update the text around it.
  if (step.kind !== 'update' || step.gaps || bytes?.equals(step.before)) return true;
  const [before, after] = [step.before, step.after].map((version) => printOf(version, version.length));
  if (!bytes || !before || !after) return false;
  const print = printOf(bytes, size);
  const kept = before.pieces.filter((piece) => after.has(piece));
  if (kept.length > 0 && print.holdsMostOf(new Fingerprint(before.hash, kept))) return true;
  // Holding the text that a step removes, such as an appended line to undo, says nothing of the rest.
  const isMostlyRemoval = kept.length > 0 && step.after.length < step.before.length;
  return !isMostlyRemoval && (before.isBlank || print.holdsMostOf(before));
}
