import { GateError, notFound } from '../base/errors';
import { LIMITS } from '../base/limits';
import { runAtOnce } from '../base/pace';
import {
  ancestorsOf,
  extensionOf,
  foldCase,
  invalidPath,
  isWithin,
  joinPath,
  nameOf,
  numbered,
  parentOf,
} from '../base/paths';
import type { PathOperation } from '../base/reason';
import type { VaultConfig } from '../disk/config';
import { nameFault } from '../disk/names';
import type { Hiding } from '../hiding/hiding';
import type { Found, Opening } from '../index/open-file';
import type { Tables } from '../index/tables';
import type { VisibleFiles } from '../index/visible-files';
import type { VisibleIndex } from '../index/visible-index';
import type { ChangeRef, Origin, Plan } from '../journal/change';
import type { OwedLinks } from '../journal/proposals';
import { keyOf, undoneBy } from '../journal/steps';
import { checkCanvasFile } from '../markdown/canvas-check';
import type { Access } from '../policy/access';
import { aclDenied, requireScope, withReadScope, type Judged } from '../policy/rights';
import { parseBase } from '../query/bases/base-file';
import { CodeCheck, type Version } from './code-check';
import type { Debts } from './debts';
import { Stage, type Vacancy, type StageParts } from './stage';

export interface TransactionParts extends StageParts {
  files: VisibleFiles;
  hiding: Pick<Hiding, 'expect' | 'isSecretFromReaders'>;
  /** Hidden files too, since a move can break their links. */
  tables: Pick<Tables, 'get' | 'links'>;
  config: VaultConfig;
}

const MOST_NUMBERS = 100_000;

/** One change in the making, under one caller's rights. Every step passes these checks on its way to the stage. */
export class Transaction {
  readonly access: Access;
  readonly stage: Stage;
  readonly code: CodeCheck;
  readonly tables: TransactionParts['tables'];
  /** The scopes that the change has needed so far. */
  readonly scopes = new Set<string>();
  /** By note, the links that the change leaves wrong, for the owner to repair. */
  debts = new Map<string, Debts>();
  /** The earlier changes that this one takes back or repairs. */
  follows?: Pick<Origin, 'undoes' | 'alsoUndoes' | 'mirrored' | 'cause'>;
  /** The changes that the stage has undone though the journal has them standing, or the other way round. */
  readonly flipped: Set<string>;
  private readonly files: VisibleFiles;
  private readonly hiding: TransactionParts['hiding'];

  /** @param base A draft to build on. */
  constructor(
    parts: TransactionParts,
    access: Access,
    private readonly tool: string,
    base?: Transaction,
  ) {
    this.access = withReadScope(access);
    this.stage = new Stage(parts, base?.stage);
    this.flipped = new Set(base?.flipped);
    this.code = new CodeCheck(parts.config);
    [this.files, this.tables, this.hiding] = [parts.files, parts.tables, parts.hiding];
  }

  get plan(): Plan {
    return this.stage.plan;
  }

  get origin(): Origin {
    return { agent: this.access.agent, tool: this.tool, scopes: [...this.scopes], ...this.follows };
  }

  /** The debts of the notes that the change does not delete, as they are stored. */
  get owed(): OwedLinks {
    const remaining = [...this.debts].filter(([note]) => this.stage.overlay.get(note) !== null);
    return remaining.map(([note, debts]) => [note, [...debts]]);
  }

  /** Notes that the steps so far undo `change`, and so bring back what that one undid. */
  takeBack(change: ChangeRef, record: Origin): void {
    for (const key of [change, ...undoneBy(record)].map(keyOf)) if (!this.flipped.delete(key)) this.flipped.add(key);
    const [undoes, ...more] = [...undoneBy(this.follows ?? {}), change];
    const mirrored = this.follows?.mirrored === true || !record.mirrored;
    this.follows = { undoes, alsoUndoes: more.length > 0 ? more : undefined, mirrored };
  }

  /** The caller's index, without the staged steps. */
  index(): Promise<VisibleIndex> {
    return this.files.index(this.access);
  }

  sees(version: Judged): boolean {
    return this.files.sees(this.access, version);
  }

  needScope(scope: string, why?: string): void {
    requireScope(this.access, scope, why);
    this.scopes.add(scope);
  }

  may(path: string, ...operations: PathOperation[]): boolean {
    const inBulk = !this.scopes.has('bulk:notes') || this.access.grants('bulk:notes', path);
    return inBulk && operations.every((operation) => this.access.allows(operation, path));
  }

  /** Decided by the rules alone, before any look at the disk. The error names the path as `shown`. */
  need(path: string, operations: PathOperation[], shown = path): void {
    if (path === '') throw invalidPath('The path is empty. Name a file.');
    if (this.may(path, ...operations)) return;
    const refused = operations.find((operation) => !this.access.allows(operation, path));
    if (!refused) throw aclDenied('use a batch on', shown, { kind: 'scope-withheld', scope: 'bulk:notes' });
    const verb = refused === 'read' ? 'change what is at' : refused;
    throw aclDenied(verb, shown, this.access.decide(refused, path).reason);
  }

  find(path: string): Opening {
    return this.files.open(this.access, path, this.stage);
  }

  /** A visible file on which, and on whose real path, the caller has the right to do `operation`. */
  openFor(path: string, operation: PathOperation): Found {
    this.need(path, [operation, 'read']);
    const found = this.find(path);
    if (!('opened' in found)) throw notFound(path, found.denial);
    this.need(found.file.path, [operation], path);
    if (operation === 'delete' && found.file.path !== path) {
      throw invalidPath(`${JSON.stringify(path)} is reached through a link, so it cannot be moved or deleted here.`);
    }
    return found;
  }

  /** New content must be within the limit, well-formed if it is a canvas or base, and free of code that `earlier` did not hold. */
  checkContent(next: Version, earlier: readonly Version[], shown = next.path): void {
    if (next.bytes.length > LIMITS.fileBytes)
      throw new GateError('too_large', `A file holds at most ${LIMITS.fileBytes} bytes.`);
    if (extensionOf(next.path) === 'canvas') runAtOnce(checkCanvasFile(next.bytes));
    if (extensionOf(next.path) === 'base') checkBase(next, earlier, shown);
    if (!this.code.addsCode(next, earlier)) return;
    this.needScope('execute:code', ` (${JSON.stringify(shown)} would be a script, or hold code that a plugin runs)`);
    if (!this.access.grants('execute:code', next.path))
      throw aclDenied('write code to', shown, { kind: 'scope-withheld', scope: 'execute:code' });
  }

  /** A file's bytes count as new content when it moves to another type, or to where a plugin runs it. */
  checkArrival({ file, opened }: Found, to: string): void {
    if (extensionOf(file.path) === extensionOf(to) && !this.code.runsAnythingAt(to)) return;
    this.checkContent({ path: to, bytes: opened.bytes }, []);
  }

  /** Names that the caller can already see are taken as they are; `kept` is a file name that only moves. */
  async checkNames(path: string, kept?: string): Promise<void> {
    for (const part of [...ancestorsOf(path), path]) {
      // A file that the caller may not know of could be in the way of such a folder, so it is refused either way.
      if (part !== path && this.mayBeHiddenFile(part) && !(await this.index()).holdsFiles(part)) {
        throw invalidPath(
          `${JSON.stringify(nameOf(part))} is named like a file that you may not write. Choose another folder.`,
        );
      }
      const fault = nameFault(nameOf(part));
      if (fault === undefined) continue;
      if (part === path ? nameOf(path) === kept : (await this.index()).holdsFiles(part)) continue;
      throw invalidPath(`${JSON.stringify(nameOf(part))} is not a name that every system allows: ${fault}.`);
    }
  }

  /** A free place for a new file. A conflict spells what is in the way only when the caller can see it. */
  async vacancy(path: string, self?: string, shown = path): Promise<Vacancy> {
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
  dropPlace(path: string): Vacancy {
    // Where only this very name may be written, a number is no way out, and a conflict would tell that it is taken.
    if (this.access.allows('read', joinPath(parentOf(path), numbered(nameOf(path), 1)))) {
      throw aclDenied('change what is at', path, this.access.decide('read', path).reason);
    }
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

  /** Whether writing `link` in a note, in place of `old`, would tell some reader of the note a path that it may not see. */
  wouldTell(note: string, target: string, old: string, link: string): boolean {
    if (parentOf(link) === '' || parentOf(link) === parentOf(old)) return false;
    const withOrigin = (path: string): string[] => {
      const origin = this.stage.overlay.get(path);
      return typeof origin === 'string' ? [path, origin] : [path];
    };
    // A link that spelled a folder already has told as much, unless the file is one that the owner hid.
    return this.hiding.isSecretFromReaders(withOrigin(note), withOrigin(target), { hiddenOnly: parentOf(old) !== '' });
  }

  private mayBeHiddenFile(folder: string): boolean {
    const { access } = this;
    const isGranted = access.allows('write', folder) || access.namedFolders.some((named) => isWithin(named, folder));
    return !isGranted && /^[a-z][a-z\d]{0,9}$/.test(extensionOf(folder));
  }

  private async shows(path: string): Promise<boolean> {
    return 'opened' in this.find(path) || (await this.index()).holdsFiles(path);
  }
}

/** A base that was broken before may be mended in steps. */
function checkBase(next: Version, earlier: readonly Version[], shown: string): void {
  const faultOf = ({ bytes }: Version): GateError | undefined => {
    try {
      return void parseBase(bytes.toString(), shown);
    } catch (error) {
      return error instanceof GateError && error.code === 'invalid_argument' ? error : undefined;
    }
  };
  const fault = faultOf(next);
  if (fault && !earlier.some((version) => version.path === next.path && faultOf(version))) throw fault;
}
