import { clearTimeout, setTimeout } from 'node:timers';
import type { Gate } from '../gate/gate';
import { ANONYMOUS_AGENT, type AgentSettings } from '../policy/schema';
import { hiddenPaths } from '../settings/acl-edit';
import { foldersOf } from '../settings/agents';
import { meaningChoiceOf } from '../settings/plugin-settings';
import { presetOf } from '../settings/presets';
import type { SettingsFile } from '../settings/settings-file';
import type { TokenInfo } from '../state/tokens';
import type { AgentSummary, Pause, Snapshot, TokenSummary, VaultSettings } from './api';
import { abridged } from './paging';
import { pausesOf } from './pauses';

export const DAY_MS = 86_400_000;
const WARNING_MS = 14 * DAY_MS;
const NOTIFY_MS = 200;

type Contents = Pick<
  Snapshot,
  'settings' | 'agents' | 'hidden' | 'pauses' | 'proposals' | 'notices' | 'indexing' | 'meaning'
>;

export const NO_CONTENTS: Contents = { agents: [], hidden: [], pauses: [], proposals: [], notices: [] };

/** The part of the snapshot that comes from valid settings and, when it is open, the gate. */
export function contentsOf(file: SettingsFile, gate: Gate | undefined, renaming: boolean): Contents {
  const { acl, agents } = structuredClone(file.settings());
  // While a rename is being followed, its old path only seems to have vanished.
  const pauses = gate && !renaming ? pausesOf(gate, file.policy()) : [];
  const tokens = gate?.tokens.list() ?? [];
  const settings = settingsOf(file);
  return {
    settings: { ...settings, acl },
    agents: agents
      .filter(({ id }) => id !== ANONYMOUS_AGENT || settings.anonymous)
      .map((agent) => summaryOf(agent, tokens, pauses, gate?.now() ?? 0)),
    hidden: hiddenPaths(acl),
    pauses,
    proposals: gate?.review.proposals().map(abridged) ?? [],
    notices: gate?.review.notices() ?? [],
    indexing: gate?.catalogue.progress(),
    meaning: gate?.meaning.status,
  };
}

function settingsOf(file: SettingsFile): Omit<VaultSettings, 'acl'> {
  const { port = 0, auth, rateLimits, commands, promptsFolder = '', journal, meaning } = file.settings();
  return structuredClone({
    port,
    anonymous: !auth.required,
    rateLimits,
    commands,
    promptsFolder,
    journalDays: journal.days,
    meaning: meaningChoiceOf(meaning),
  });
}

function summaryOf(agent: AgentSettings, allTokens: TokenInfo[], pauses: Pause[], now: number): AgentSummary {
  const { id, name = id, scopes, ask, acl = {} } = agent;
  const tokens = allTokens.filter((token) => token.agent === id).sort((a, b) => a.issued - b.issued);
  const uses = tokens.flatMap(({ lastUsed }) => lastUsed ?? []);
  return {
    id,
    name,
    preset: presetOf({ scopes, ask }),
    folders: foldersOf(agent),
    except: hiddenPaths(acl),
    scopes,
    ask,
    acl,
    tokens: tokens.map((token) => tokenSummaryOf(token, now)),
    lastUsed: uses.length > 0 ? Math.max(...uses) : undefined,
    paused: pauses.some(({ agents }) => agents.includes(id)),
  };
}

function tokenSummaryOf({ id, issued, expires, lastUsed }: TokenInfo, now: number): TokenSummary {
  // At most the last quarter of its life, or a short-lived token would count as expiring from the start.
  const warning = Math.min(WARNING_MS, (expires - issued) / 4);
  const status = now >= expires ? 'expired' : now >= expires - warning ? 'expiring' : 'active';
  return { id, issued, expires, lastUsed, status };
}

/** Tells listeners that the snapshot changed: soon after a quiet spell, and a few times a second in a busy one. */
export class Notifier {
  private readonly listeners = new Set<() => void>();
  private timer?: NodeJS.Timeout;
  private last = -Infinity;

  subscribe(listener: () => void): () => void {
    this.listeners.add(listener);
    return () => void this.listeners.delete(listener);
  }

  changed(): void {
    if (this.timer || this.listeners.size === 0) return;
    this.timer = setTimeout(() => this.flush(), Math.max(0, this.last + NOTIFY_MS - performance.now())).unref();
  }

  /** Delivers a waiting notification now, which leaves no timer behind. */
  flush(): void {
    if (!this.timer) return;
    clearTimeout(this.timer);
    this.timer = undefined;
    this.last = performance.now();
    for (const listener of [...this.listeners]) listener();
  }
}
