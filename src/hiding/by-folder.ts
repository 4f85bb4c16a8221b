import { append } from '../base/lists';
import type { Steps } from '../base/pace';
import { ancestorsOf, isWithin, movedPath, nameOf, parentOf, type Move } from '../base/paths';
import { OWNER } from '../policy/schema';
import type { Held, Pass } from './pass';
import { isKeptFrom, names, union, type FileRecord, type Hold } from './records';

/** The folders that may have moved to carry a file from one path to the other, the outermost first. */
export function carriers(from: string, to: string): Move[] {
  const pairs: Move[] = [];
  let pair = { from: parentOf(from), to: parentOf(to) };
  while (pair.from !== pair.to) {
    pairs.unshift(pair);
    if (nameOf(pair.from) !== nameOf(pair.to)) break;
    pair = { from: parentOf(pair.from), to: parentOf(pair.to) };
  }
  return pairs;
}

/** Holds a new folder in which a hidden folder's files turned up together, and what arrives in a held folder. */
export function* judgeFolders(pass: Pass): Steps {
  const held = pass.held();
  if (held.length === 0) return;
  const folders = new Map<string, Hold>();
  for (const { hold } of held) if (hold.folder) folders.set(hold.folder.to, hold);

  const standing = new Set(folders.keys());

  const groups = new Map<string, Held[]>();
  for (const record of held) {
    for (const { from, to } of record.hold.folder ? [] : carriers(record.hold.from, record.path)) {
      append(groups, JSON.stringify([from, to]), record);
    }
  }
  const isHeld = (path: string): boolean => [...ancestorsOf(path), path].some((above) => folders.has(above));
  for (const [key, group] of [...groups].sort(([a], [b]) => a.length - b.length)) {
    const [from, to] = JSON.parse(key) as [string, string];
    if (to === '' || isHeld(to) || !group.some(({ path }) => pass.arrivals.has(path))) continue;
    const agents = agentsFor(pass, { from, to }, group);
    yield;
    if (agents.length === 0) continue;
    const hold = { agents, from, folder: { from, to } };
    folders.set(to, hold);
    for (const record of pass.within(to)) {
      if (!pass.arrivals.has(record.path)) holdWithin(pass, record, hold);
      yield;
    }
  }

  const heldBefore = pass.foldersHeldBefore();
  const left = pass.changed().filter(({ gone }) => gone === pass.time);
  const moved = new Map(left.flatMap((record) => (record.print?.hash ? [[record.print.hash, record] as const] : [])));
  for (const { path, previous, expected } of pass.arrivals.values()) {
    const hold = ancestorsOf(path)
      .map((above) => folders.get(above))
      .find(Boolean);
    const record = pass.get(path) as FileRecord;
    if (!hold?.folder) continue;
    const { to } = hold.folder;
    const isPutIn = expected?.agent === OWNER && heldBefore.has(to) && !isWithin(expected.from ?? to, to);
    if (expected && !isPutIn && names(hold.agents, expected.agent)) continue;
    // What the owner has shown, or an agent has written there, stays in view when it is edited.
    const wasShown = previous !== undefined && previous.gone === undefined && !previous.hold;
    if (wasShown && standing.has(to)) continue;
    // A file that was in view elsewhere until this very pass stays so, unless the owner has put it among the held ones.
    const source = isPutIn ? undefined : moved.get(record.print?.hash ?? '');
    const lost = pass.rules.agents(({ agent }) => names(hold.agents, agent) && (!source || isKeptFrom(source, agent)));
    holdWithin(pass, record, { ...hold, agents: lost });
    yield;
  }
}

/** The agents from whom `to` is held as a whole: `from` was hidden from them, and they have never seen `to`. */
function agentsFor(pass: Pass, folder: Move, group: Held[]): string[] {
  const sources = pass.within(folder.from);
  const arrived = new Set(group.map(({ hold }) => hold.from));
  const together = group.length > 1 || sources.every(({ path, gone, size }) => arrived.has(path) || gone || size === 0);
  if (!together) return [];
  const heldBefore = pass.all().find(({ hold }) => hold?.folder && isWithin(folder.from, hold.folder.from));
  const hiddenFrom = union(pass.rules.hiddenFolder(folder.from), heldBefore?.hold?.agents);
  // An empty note or a bare template that came ahead of the others is no sign that the folder is an old one.
  const others = pass.within(folder.to).filter((record) => !hasMirror(pass, record, folder));
  const heldFrom = union(...group.map(({ hold }) => hold.agents));
  const isOld = (agent: string): boolean => others.some((record) => pass.wasShown(record, agent));
  const isGranted = pass.rules.callers.some(
    ({ agent, namedFolders }) => names(heldFrom, agent) && namedFolders.includes(folder.to),
  );
  if (isGranted) return [];
  return pass.rules.agents(({ agent }) => names(hiddenFrom, agent) && names(heldFrom, agent) && !isOld(agent));
}

function hasMirror(pass: Pass, { path, size, accepted }: FileRecord, { from, to }: Move): boolean {
  return !accepted && pass.get(movedPath(path, { from: to, to: from }))?.size === size;
}

function holdWithin(pass: Pass, record: FileRecord, { agents, folder }: Hold): void {
  if (!folder || record.gone !== undefined) return;
  pass.hold(record.path, { agents, from: movedPath(record.path, { from: folder.to, to: folder.from }), folder });
}
