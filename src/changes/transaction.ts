import { textOf } from '../base/bytes';
import { GateError, notFound } from '../base/errors';
import { LIMITS } from '../base/limits';
import { ancestorsOf, extensionOf, foldCase, invalidPath, nameOf, numbered, parentOf } from '../base/paths';
import type { DiskFile } from '../disk/disk';
import { nameFault } from '../disk/names';
import type { Vault } from '../gate/vault';
import { openVisible, type OpenFile } from '../index/open-file';
import type { Origin } from '../journal/change';
import { checkCanvas } from '../markdown/canvas';
import type { Access } from '../policy/access';
import { aclDenied, requireScope, withReadScope, type FileOperation } from '../policy/rights';
import { CodeCheck, type Version } from './code-check';
import { Stage, type Place } from './stage';

export interface Held {
  opened: OpenFile;
  file: DiskFile;
}

const MOST_NUMBERS = 100_000;

/** Holds one caller's rights against a stage. Every step of a change passes these checks. */
export class Transaction {
  readonly access: Access;
  readonly stage: Stage;
  /** The scopes that the change has needed so far. */
  readonly scopes = new Set<string>();
  readonly code: CodeCheck;
  /** Set when the change takes another one back. */
  undoing?: Pick<Origin, 'undoes' | 'mirrored'>;

  constructor(
    readonly vault: Vault,
    access: Access,
  ) {
    this.access = withReadScope(access);
    this.stage = new Stage(vault);
    this.code = new CodeCheck(vault);
  }

  needScope(scope: string, why?: string): void {
    requireScope(this.access, scope, why);
    this.scopes.add(scope);
  }

  may(path: string, ...operations: FileOperation[]): boolean {
    const inBulk = !this.scopes.has('bulk:notes') || this.access.grants('bulk:notes', path);
    return inBulk && operations.every((operation) => this.access.allows(operation, path));
  }

  /** Decided by the rules alone, before any look at the disk. The error names the path as `shown`. */
  need(path: string, operations: FileOperation[], shown = path): void {
    if (path === '') throw invalidPath('The path is empty. Name a file.');
    if (this.may(path, ...operations)) return;
    const refused = operations.find((operation) => !this.access.allows(operation, path));
    if (!refused) throw aclDenied('use a batch on', shown, 'a rule withholds bulk:notes');
    throw aclDenied(
      refused === 'read' ? 'change what is at' : refused,
      shown,
      this.access.decide(refused, path).reason,
    );
  }

  find(path: string): ReturnType<typeof openVisible> {
    return openVisible(this.stage, this.vault.catalogue.tables, this.access, path);
  }

  /** A visible file on which, and on whose real path, the caller has the right to do `operation`. */
  hold(path: string, operation: FileOperation): Held {
    this.need(path, [operation, 'read']);
    const found = this.find(path);
    if (!('opened' in found)) throw notFound(path, found.denial);
    this.need(found.file.path, [operation], path);
    if (operation === 'delete' && found.file.path !== path) {
      throw invalidPath(`${JSON.stringify(path)} is reached through a link, so it cannot be moved or deleted here.`);
    }
    return found;
  }

  /** New content must be within the limit, well-formed if it is a canvas, and free of code that `earlier` did not hold. */
  checkContent(next: Version, earlier: readonly Version[], shown = next.path): void {
    if (next.bytes.length > LIMITS.fileBytes)
      throw new GateError('too_large', `A file holds at most ${LIMITS.fileBytes} bytes.`);
    if (extensionOf(next.path) === 'canvas') checkCanvas(textOf(next.bytes) ?? '\0');
    if (!this.code.addsCode(next, earlier)) return;
    this.needScope('execute:code', ` (${JSON.stringify(shown)} would be a script, or hold code that a plugin runs)`);
    if (!this.access.grants('execute:code', next.path))
      throw aclDenied('write code to', shown, 'a rule withholds execute:code');
  }

  /** A file's bytes count as new content when it moves to another type, or to where a plugin runs it. */
  checkArrival({ file, opened }: Held, to: string): void {
    if (extensionOf(file.path) === extensionOf(to) && !this.code.runsAnythingAt(to)) return;
    this.checkContent({ path: to, bytes: opened.bytes }, []);
  }

  /** Names that the caller can already see are taken as they are; `kept` is a file name that only moves. */
  async checkNames(path: string, kept?: string): Promise<void> {
    for (const part of [...ancestorsOf(path), path]) {
      const fault = nameFault(nameOf(part));
      if (fault === undefined) continue;
      if (part === path ? nameOf(path) === kept : (await this.vault.sight(this.access)).holdsFiles(part)) continue;
      throw invalidPath(`${JSON.stringify(nameOf(part))} is not a name that every system allows: ${fault}.`);
    }
  }

  /** A free place for a new file. A conflict spells what is in the way only when the caller can see it. */
  async vacancy(path: string, self?: string, shown = path): Promise<Place> {
    const place = this.stage.place(path, self);
    if ('path' in place && (place.path === path || this.may(place.path, 'write', 'read'))) return place;
    const occupant = 'occupant' in place && (await this.shows(place.occupant)) ? place.occupant : undefined;
    // Behind a link, the occupant's path is a resolved one.
    const direct = occupant !== undefined && foldCase(`${path}/`).startsWith(foldCase(`${occupant}/`));
    const taken = direct ? `${JSON.stringify(occupant)} already exists` : 'That name is taken';
    throw new GateError(
      'conflict',
      `${taken}, so nothing can be put at ${JSON.stringify(shown)}. Choose another name.`,
    );
  }

  /** In a drop box a taken name gets a number, on a path that the caller can no more read than the one it asked for. */
  dropPlace(path: string): Place {
    const asked = path.split('/');
    const [segments, numbers] = [[...asked], asked.map(() => 0)];
    for (let tries = 0; tries < MOST_NUMBERS; tries++) {
      const candidate = segments.join('/');
      const place = this.stage.place(candidate);
      if ('path' in place && place.path === candidate) {
        const strayed = parentOf(candidate) !== parentOf(path) && !this.access.allows('write', candidate);
        if (strayed || this.access.allows('read', candidate)) break;
        return place;
      }
      const at =
        'segment' in place ? place.segment : segments.findIndex((name, i) => name !== place.path.split('/')[i]);
      segments[at] = numbered(asked[at] ?? '', (numbers[at] = (numbers[at] ?? 0) + 1));
    }
    throw new GateError('conflict', `That name is taken, so nothing can be put at ${JSON.stringify(path)}.`);
  }

  private async shows(path: string): Promise<boolean> {
    return 'opened' in this.find(path) || (await this.vault.sight(this.access)).holdsFiles(path);
  }
}
