import { filterInSteps, Pacer, runPaced, type Steps } from '../base/pace';
import { isNote } from '../base/paths';
import type { Entry } from '../index/entry';
import type { SharedMap } from '../state/shared-map';
import { ContentJudge } from './by-content';
import { judgeFolders } from './by-folder';
import { NameJudge } from './by-name';
import { judgeRules } from './by-rules';
import type { Fingerprint } from './fingerprint';
import type { Arrival, Pass } from './pass';
import { EVERYONE, isKeptFrom, isKeptFromAnyone, isVersionOf, joinHolds, names } from './records';
import type { Expectation, FileRecord } from './records';
import type { StoredRules } from './rules';

/** For this long, what arrives after a move is taken for the moved file, even if it has changed on the way. */
const MOVE_MS = 60_000;
/** An edit that adds no more pieces than this cannot bring in a hidden file. */
const TYPED_PIECES = 2;

export interface Survey {
  /** By path, what is there now. */
  files: Map<string, Entry | undefined>;
  /** The rules of the last pass. Absent for the first pass in a vault, which takes what is there as given. */
  earlier?: StoredRules;
  expectations: Pick<SharedMap<Expectation>, 'get'>;
  /** Undefined when the file cannot be read. */
  printOf: (path: string) => Promise<Fingerprint | undefined>;
}

/** Brings the records of these files up to date, and holds what must be held. Gives the expectations that were met. */
export async function survey(pass: Pass, { files, earlier, expectations, printOf }: Survey): Promise<string[]> {
  const pacer = new Pacer();
  const met: string[] = [];
  let grew = false;
  for (const [path, entry] of files) {
    const old = pass.get(path);
    if (entry) {
      const expected = expectations.get(path);
      if (await note(pass, entry, { expected, isFirst: !earlier, printOf })) met.push(path);
      grew ||= pass.get(path)?.hiddenFrom.some((agent) => !names(old?.hiddenFrom, agent)) ?? false;
    } else if (old && old.gone === undefined) pass.set({ ...old, gone: pass.time });
    if (pacer.due()) await pacer.pause();
  }
  const newRules = earlier?.key !== pass.rules.stored.key;
  if (earlier && newRules) await runPaced(judgeRules(pass, earlier));

  const doubtful = await runPaced(filterInSteps([...pass.arrivals.values()], (arrival) => isDoubtful(pass, arrival)));
  // A name is judged again when more is hidden, but only by the marks that leave no doubt.
  const marked = grew || newRules ? await runPaced(markedFiles(pass)) : [];
  const toJudge = [...doubtful.map(({ path }) => pass.get(path) as FileRecord), ...marked];
  if (toJudge.length > 0) {
    await readRelatives(pass, toJudge, printOf);
    await runPaced(judge(pass, doubtful, marked));
  }
  if (pass.arrivals.size > 0) await runPaced(judgeFolders(pass));
  for (const record of pass.changed()) {
    // A rule that hides the file takes over from its hold.
    const agents = record.hold?.agents.filter((agent) => !names(record.hiddenFrom, agent));
    if (record.hold && agents)
      pass.set({ ...record, hold: agents.length > 0 ? { ...record.hold, agents } : undefined });
    if (pacer.due()) await pacer.pause();
  }
  return met;
}

/** Records one file, as an arrival if it is a version that is new. True when that meets what was `expected`. */
async function note(
  pass: Pass,
  entry: Entry,
  { expected, isFirst, printOf }: { expected?: Expectation; isFirst: boolean } & Pick<Survey, 'printOf'>,
): Promise<boolean> {
  const { path, size, mtime, changed } = entry;
  const old = pass.get(path);
  const isThere = old !== undefined && old.gone === undefined;
  const isKnown = isVersionOf(old, entry) && !old?.unread;
  const hiddenFrom = pass.rules.hiddenFrom(entry);
  if (isKnown && expected?.from === undefined && String(hiddenFrom) === String(old?.hiddenFrom)) return false;

  const isInView = !isFirst && pass.rules.hideAny && hiddenFrom[0] !== EVERYONE;
  // Attachments that need no judging are read later, so that they do not delay an answer.
  const mustRead = (!isKnown && isInView) || (hiddenFrom.length > 0 && isNote(path)) || old?.hold !== undefined;
  const looksSame = old?.size === size && old.mtime === mtime;
  const read = mustRead && !(isKnown && old?.print) ? await printOf(path) : undefined;
  const print = read ?? (looksSame ? old.print : undefined);
  const isSame = print && old?.print ? print.hash === old.print.hash : looksSame && !old.unread;

  const fits = expected?.print && print ? expected.print.hash === print.hash : expected?.size === size;
  const isMet = fits || (expected?.from !== undefined && pass.time - expected.time < MOVE_MS);
  // A hold follows its file through every edit, but a file that an agent has just made there is another file.
  const isReplaced = fits && names(old?.hold?.agents, expected?.agent ?? '');
  const kept = (isThere || isSame) && !isReplaced ? old?.hold : undefined;
  const isNewlyHidden = hiddenFrom.length > 0 && old?.hiddenFrom.length === 0;
  pass.set({
    path,
    size,
    mtime,
    changed,
    // An editor may empty a file for a moment as it saves, and what it held is still the last that is known of it.
    print: print?.isBlank && isThere ? (old.print ?? print) : print,
    hiddenFrom: print?.isBlank && isThere && old.hiddenFrom.length > 0 && !isKnown ? old.hiddenFrom : hiddenFrom,
    hold: joinHolds(isMet ? expected?.hold : undefined, kept),
    since: isThere && !isNewlyHidden ? old.since : pass.time,
    unread: !isKnown && isInView && !read ? true : undefined,
    accepted: (isThere && old.accepted) || (fits && !expected?.hold && !isThere) || undefined,
  });
  if (old?.print && print && isKeptFromAnyone(old) && !print.isBlank && !print.holdsMostOf(old.print)) {
    pass.set({ ...old, former: true, gone: pass.time });
  }
  const needsJudging = !isFirst && !(isThere && isSame && !old.unread);
  if (needsJudging || isMet) pass.arrivals.set(path, { path, previous: old, expected, fits });
  return isMet;
}

/** Whether some agent might find something hidden in it. */
function isDoubtful(pass: Pass, { path, previous, expected, fits }: Arrival): boolean {
  const record = pass.get(path) as FileRecord;
  if (isKeptFrom(record, EVERYONE) || record.size === 0) return false;
  // A file that only moved brings its hold along, and an agent cannot copy what it cannot read.
  if (fits && expected) return expected.from === undefined && pass.hasSecrets(expected.agent);
  const earlier = previous?.gone === undefined ? previous?.print : undefined;
  const added = earlier && record.print?.pieces.filter((piece) => !earlier.has(piece)).length;
  const isTyping = added !== undefined && added <= TYPED_PIECES && added * 2 < (record.print?.pieces.length ?? 0);
  return !isTyping && (pass.rules.hideAny || pass.hasSecrets());
}

/** The files, other than arrivals, that a sure mark in their name would hold. */
function* markedFiles(pass: Pass): Steps<FileRecord[]> {
  const judge = new NameJudge(pass, true);
  const marked: FileRecord[] = [];
  for (const [index, record] of pass.all().entries()) {
    let suspected = false;
    if (record.gone === undefined && !pass.arrivals.has(record.path)) judge.judge(record, () => (suspected = true));
    if (suspected) marked.push(record);
    if (index % 64 === 0) yield;
  }
  return marked;
}

/** Reads now what would be read later: notes, which show what is no secret, and files that may be twins of these. */
async function readRelatives(pass: Pass, files: FileRecord[], printOf: Survey['printOf']): Promise<void> {
  const sizes = new Set(files.map(({ size }) => size));
  const pacer = new Pacer();
  for (const record of pass.all()) {
    if (record.print || record.gone !== undefined || record.unread) continue;
    const print = isNote(record.path) || sizes.has(record.size) ? await printOf(record.path) : undefined;
    if (print) pass.set({ ...record, print });
    if (pacer.due()) await pacer.pause();
  }
}

function* judge(pass: Pass, arrivals: Arrival[], marked: FileRecord[]): Steps {
  const content = new ContentJudge(pass);
  const others = marked.map(({ path }) => ({ path, fits: false }));
  yield* content.judge(arrivals, others);
  const [anyMark, sureMark] = [new NameJudge(pass, false), new NameJudge(pass, true)];
  for (const { path, previous } of [...arrivals, ...others] as Arrival[]) {
    const record = pass.get(path) as FileRecord;
    const wasThere = previous !== undefined && !previous.hold && previous.size > 0 && !previous.print?.isBlank;
    const byName = wasThere || !pass.arrivals.has(path) ? sureMark : anyMark;
    byName.judge(record, (caller) => content.isShownElsewhere(record, caller));
    yield;
  }
}
