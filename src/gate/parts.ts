import { join } from 'node:path';
import { Audit } from '../audit/audit';
import type { Host } from '../base/host';
import { Answering } from '../changes/answering';
import { Asking } from '../changes/asking';
import { Changes } from '../changes/changes';
import { Committer } from '../changes/committer';
import { Drafts, type DraftsParts } from '../changes/drafts';
import { NamedPaths } from '../changes/named-paths';
import { unreadNotesWarning } from '../changes/unread-notes';
import { VaultConfig } from '../disk/config';
import { Disk } from '../disk/disk';
import { Siblings } from '../disk/siblings';
import type { OpenModel } from '../embedding/model';
import { Hiding } from '../hiding/hiding';
import { Catalogue } from '../index/catalogue';
import { VisibleFiles } from '../index/visible-files';
import type { Origin, Plan, Touch } from '../journal/change';
import { Answers, type Answer } from '../journal/answers';
import { Identities } from '../journal/identities';
import { Journal } from '../journal/journal';
import { Notices } from '../journal/notices';
import { Proposals } from '../journal/proposals';
import { pathsOf } from '../journal/steps';
import type { Call } from '../policy/call';
import { STDIO_AGENT, type Settings } from '../policy/schema';
import type { VaultPolicy } from '../policy/vault-policy';
import { ExcludedFiles } from '../search/excluded';
import { FileTexts } from '../search/file-texts';
import { Meaning } from '../search/meaning/meaning';
import { Search } from '../search/search';
import { SearchIndex } from '../search/search-index';
import { ensureDir } from '../state/files';
import { TokenStore } from '../state/tokens';
import { View } from '../view/view';
import { Audience } from './audience';
import { CurrentPolicy } from './current-policy';
import { Dispatcher } from './dispatch';
import { IndexCache } from './index-cache';
import { Review } from './review';

export interface GateOptions {
  /** Names the vault in tokens, URLs and metrics. */
  id: string;
  name: string;
  root: string;
  stateDir: string;
  /** Reads the settings, for each request. Throws while they are damaged. */
  loadPolicy: () => VaultPolicy;
  host?: Host;
  /** For search by meaning. */
  openModel: OpenModel;
  now?: () => number;
  approvalWaitMs?: number;
}

export type ChangeKind = 'index' | 'hiding' | 'journal' | 'meaning';

/** Builds the parts of one served vault, and gives each the interface that it needs. */
export function buildParts(options: GateOptions, closing: AbortSignal, announce: (what: ChangeKind) => void) {
  const { id, name, stateDir, host, now = Date.now } = options;
  const app = host?.app;
  const onChange = (): void => announce('journal');
  ensureDir(stateDir);

  const disk = new Disk(options.root);
  const siblings = new Siblings(disk);
  const config = new VaultConfig(disk, host?.configDir);
  const words = new SearchIndex();
  // The two hosts read PDFs differently and are updated apart, so each has its own cache.
  const cache = new IndexCache(join(stateDir, `index-${app ? 'plugin' : 'cli'}.bin`), words, closing);
  const catalogue = new Catalogue(disk, cache, () => announce('index'));
  cache.follow(catalogue).catch(() => undefined);
  const hiding: Hiding = new Hiding({
    stateDir,
    disk,
    catalogue,
    now,
    closing,
    loadPolicy: () => policy.reload(),
    log: () => audit.entries(),
    onChange: () => announce('hiding'),
  });
  const files = new VisibleFiles(disk, catalogue, hiding);
  const texts = new FileTexts(words, files, host?.pdfText, cache.memory, closing);
  catalogue.tables.observe(texts);
  const meaning = new Meaning({
    settings: () => settings().meaning,
    openModel: options.openModel,
    audience: () => audience.indexes(),
    paths: () => catalogue.current().then(() => catalogue.files().map(({ path }) => path)),
    texts,
    onChange: () => announce('meaning'),
  });
  const search = new Search(words, texts, new ExcludedFiles(() => config.settings('app.json')), meaning);

  const tokens = new TokenStore(stateDir, id, now);
  const endOrphanTokens = ({ settings }: VaultPolicy): void => tokens.keepAgents(settings.agents);
  const policy: CurrentPolicy = new CurrentPolicy(options.loadPolicy, endOrphanTokens, () => {
    hiding.updateSoon();
    meaning.wake();
  });
  const settings = (): Settings => policy.reload().settings;

  const notices = new Notices(join(stateDir, 'recovered'), now);
  const touched = (steps: readonly Touch[]): void => steps.flatMap(pathsOf).forEach((path) => catalogue.stale(path));
  const identities = new Identities(stateDir, now, (path) => disk.identify(path));
  const warningAbout = (origin: Origin, plan: Plan) => unreadNotesWarning({ disk, catalogue }, origin, plan);
  const journal = new Journal(stateDir, {
    disk,
    siblings,
    app,
    notices,
    now,
    touched,
    warningAbout,
    onChange,
  });
  // Reads go on if the journal cannot be opened; the next change meets the same fault and reports it.
  const recovered = journal.locked(() => journal.expire(settings().journal)).catch(() => undefined);
  const [proposals, answers] = [new Proposals(stateDir), new Answers(stateDir)];
  const audit = new Audit(stateDir, id, now);
  const names = new NamedPaths(config, files, now, app);
  const asking = new Asking(proposals, answers, now, closing, options.approvalWaitMs);
  const accessFor: DraftsParts['accessFor'] = ({ agent, tokenScopes }) =>
    dispatcher.access({ agent: agent === STDIO_AGENT ? undefined : agent, scopes: tokenScopes });
  const { tables } = catalogue;
  const shared = { files, names, config, journal, proposals, answers, now, settings, onChange };
  const staging = { ...shared, disk, siblings, tables, identities, hiding, app, closing, accessFor };
  const [committer, drafts] = [new Committer(staging), new Drafts(staging)];
  const changes = new Changes({ ...staging, asking, committer, drafts });
  const onAnswer = ({ id: proposal, accepted, change }: Answer): void =>
    audit.recordOwner({ operation: accepted ? 'accept' : 'reject', proposal, change });
  const answering = new Answering({ ...staging, committer, drafts, onAnswer });

  const viewParts = { ...shared, name, host, search, meaning, changes, drafts, audit };
  const viewOf = async (call: Call): Promise<View> => {
    await names.prepare(call);
    return new View(call, viewParts, await changes.draftOf(call));
  };
  const isFile = (path: string): boolean => tables.get(path) !== undefined;
  const dispatcher: Dispatcher = new Dispatcher({ policy, audit, hiding, now, recovered, viewOf, isFile });
  const audience: Audience = new Audience(policy, files);
  const review = new Review({ ...shared, notices, changes, drafts, answering, audit });
  return {
    now,
    policy,
    tokens,
    audit,
    hiding,
    review,
    catalogue,
    meaning,
    audience,
    cache,
    files,
    journal,
    dispatcher,
  };
}
