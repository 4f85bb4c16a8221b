import type { Reason } from '../base/reason';
import type { ClientSetup } from '../clients/setup';
import type { HeldNotice, MovedGrant } from '../hiding/notices';
import type { RecoveryNotice } from '../journal/change';
import type { Acl } from '../policy/schema';
import type { MeaningStatus } from '../search/meaning/meaning';
import type { AgentEdit, SettingsEdit, Subject, VaultSettings } from '../settings/edits';
import type { LastGood } from '../settings/plugin-settings';
import type { Explanation, ExposedAttachment, FolderNode, Preview, PreviewNode, Rights } from './preview/types';
import type { OwnerReview, Page, PageRequest, ProposalSummary } from './review-api';

export { describeDownload } from '../embedding/default-model';
export type * from './review-api';
export type { Acl, ClientSetup, HeldNotice };
export { ANONYMOUS_AGENT, OWNER, STDIO_AGENT } from '../policy/schema';
export type { Tier } from '../policy/scopes';
export { FOLDER_LEVELS, type FolderLevel } from '../settings/levels';
export * from '../settings/edits';
export { pageOf } from './paging';
export type * from './preview/types';

/**
 * All that the owner's interface may see and do. Every argument and result is plain JSON, and times are milliseconds
 * since the epoch. A refused command rejects with an error whose `message` is written for the owner. When a command
 * resolves, `snapshot()` already shows its effect.
 */
export interface Owner extends OwnerReview {
  snapshot(): Snapshot;
  /** Calls `listener` when the snapshot has changed, at most a few times a second. Returns the way to stop. */
  subscribe(listener: () => void): () => void;

  updateSettings(edit: SettingsEdit): Promise<void>;
  /** Reads the settings file again and, if the server is not running, tries to start it. */
  retry(): Promise<void>;
  /** Moves the server to a free port, and keeps that port. */
  useFreePort(): Promise<void>;
  /** The owner has taken note of which apps need the new address. */
  dismissAddressChange(): Promise<void>;
  /** Puts this computer's last good settings back over a file that is lost, damaged, foreign or has dropped rules. */
  restoreSettings(): Promise<void>;
  /** The alternative to `restoreSettings`: accepts the file as it is or, if it is lost, starts with no settings. */
  startFromFile(): Promise<void>;
  /** Tries the host in a scratch folder of the vault, and removes that again. */
  checkInstallation(): Promise<CheckReport>;

  /** Gives the new agent's id. It can only read unless `edit` says otherwise, and has no token yet. */
  addAgent(edit: AgentEdit): Promise<string>;
  updateAgent(id: string, edit: AgentEdit): Promise<void>;
  /** Revokes its tokens too. */
  removeAgent(id: string): Promise<void>;
  /** Like `renewToken` and `desktopBundle`, it is refused while the address may be another program's. */
  issueToken(agent: string, days: number): Promise<Connection>;
  /** A new token for the same agent, for `days` or as long as the old one lasted. Its first use ends the old one. */
  renewToken(tokenId: string, days?: number): Promise<Connection>;
  revokeToken(tokenId: string): Promise<void>;
  /** The extension for Claude Desktop. It holds no token. */
  desktopBundle(): Promise<{ fileName: string; base64: string }>;

  /** Adds an agent, or edits `target.agent`, and hands the waiting client a token for it. Gives the agent's id. */
  approvePairing(pairingId: string, target: Subject, days: number): Promise<string>;
  /** Also takes a pairing off `Snapshot.lapsedPairings`. */
  declinePairing(pairingId: string): Promise<void>;

  /** One page of the folders directly inside `folder` (`''` is the root), whoever may see them. */
  folders(subject: Subject, folder: string, page?: PageRequest): Promise<Page<FolderNode>>;
  rights(subject: Subject): Promise<Rights>;
  /** Totals and warnings for the whole vault. */
  preview(subject: Subject): Promise<Preview>;
  /** One page of what lies directly inside `folder`, folders first. */
  previewFolder(subject: Subject, folder: string, page?: PageRequest): Promise<Page<PreviewNode>>;
  explain(subject: Subject, path: string): Promise<Explanation>;

  /** Hides files or folders from every agent. */
  hide(paths: string[]): Promise<void>;
  /** Takes a path off `Snapshot.hidden`. */
  unhide(path: string): Promise<void>;
  hideTag(tag: string): Promise<void>;
  unhideTag(tag: string): Promise<void>;
  /** Visible attachments that only hidden notes embed: for one agent or, without one, under the vault's own rules. */
  exposedAttachments(subject?: Subject): Promise<ExposedAttachment[]>;
  /** What is hidden or held from some agent. A hidden folder stands for all in it that is hidden alike. */
  hiddenFiles(): Promise<HiddenFile[]>;
  /** Ends the holds of a notice, or those at or below a path. Unless `show`, rules that hide the files take over. */
  answerHeld(noticeOrPath: string, answer: { show: boolean }): Promise<void>;
  /** `to` points the rules that name the folder there. Without it they stay as they are, and only the notice goes. */
  answerMovedGrant(folder: string, answer: { to?: string }): Promise<void>;

  dismissNotice(id: string): Promise<void>;
}

export interface Snapshot {
  server: ServerStatus;
  /** Absent before the settings file is read, and while it is damaged. */
  settings?: VaultSettings;
  /** `anonymous` is among them once anonymous access has been turned on. */
  agents: AgentSummary[];
  /** The files and folders that the vault's own rules hide by name. Each covers all below it. */
  hidden: string[];
  held: HeldNotice[];
  movedGrants: MovedGrant[];
  pairings: Pairing[];
  /** Pairings that the owner allowed and the app never completed. What was made for them has been removed. */
  lapsedPairings: Pairing[];
  /** The file holds settings that were begun on another computer. This computer's own apply meanwhile. */
  hasRivalSettings: boolean;
  /** The hiding rules and agents that sync or an editor took out of the file, in words. */
  settingsLosses: string[];
  /** Oldest first. */
  proposals: ProposalSummary[];
  notices: RecoveryNotice[];
  /** Why files that should be served are not, by cause. Each goes when its cause has passed. */
  unserved: { cause: string; message: string }[];
  /** Present while the index is being built. */
  indexing?: { done: number; total: number };
  /** How search by meaning is doing, while the vault is open. */
  meaning?: MeaningStatus;
  /**
   * Counters that rise when a query should be repeated: `preview` for trees and previews, `hiding` for `hiddenFiles`,
   * and the others for the lists of those names.
   */
  versions: { preview: number; hiding: number; activity: number; changes: number };
}

export type ServerStatus =
  | { state: 'starting' | 'stopped' }
  /** `url` is the MCP endpoint. */
  | { state: 'serving'; port: number; url: string }
  | { state: 'port-taken'; port: number; message: string }
  /** The settings file is at fault, and no edit writes to it. `isLost`: it is missing or empty. */
  | { state: 'damaged'; message: string; detail: string; isLost: boolean; lastGood?: LastGood }
  | { state: 'failed'; message: string };

export interface AgentSummary {
  id: string;
  name: string;
  scopes: string[];
  ask: string[];
  acl: Acl;
  tokens: TokenSummary[];
  /** When a token of this agent was last used. Absent until it first connects. */
  lastUsed?: number;
}

export interface TokenSummary {
  id: string;
  issued: number;
  expires: number;
  lastUsed?: number;
  status: 'active' | 'expiring' | 'expired';
  /** What the apps that use it call themselves. */
  apps: string[];
  isPaired: boolean;
  /** A later token will end this one at its first use. */
  isRenewed: boolean;
  /** No app has used it since the port changed. */
  hasOldAddress: boolean;
}

/** A token, shown this once, and ways to give it to a client. */
export interface Connection {
  agent: string;
  tokenId: string;
  token: string;
  expires: number;
  url: string;
  setups: ClientSetup[];
  /** Its first use ends an earlier token. */
  isRenewal: boolean;
}

/** A client that asks for a token. Its name is its own claim; the browser shows the same `code`. */
export interface Pairing {
  id: string;
  clientName: string;
  code: string;
  redirectHost: string;
}

export interface HiddenFile {
  path: string;
  held: boolean;
  /** Empty when it is every agent. */
  agents: string[];
  /** Why, for the first of them. */
  reason: Reason;
}

export interface CheckReport {
  results: CheckResult[];
  /** The results with versions, to copy. It names nothing in the vault. */
  text: string;
}

export interface CheckResult {
  name: string;
  passed: boolean;
  remark?: string;
}
