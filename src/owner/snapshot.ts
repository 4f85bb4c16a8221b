import { clearTimeout, setTimeout } from 'node:timers';
import type { Gate } from '../gate/gate';
import { ANONYMOUS_AGENT, type AgentSettings } from '../policy/schema';
import { hiddenPaths } from '../settings/acl-edit';
import type { PluginSettings } from '../settings/plugin-settings';
import { meaningChoiceOf } from '../settings/vault-edit';
import type { AgentSummary, Snapshot, TokenSummary, VaultSettings } from './api';
import { abridged } from './paging';
import { tokenSummaries } from './token-summary';

const NOTIFY_MS = 200;

type Contents = Pick<
  Snapshot,
  | 'settings'
  | 'hasRivalSettings'
  | 'settingsLosses'
  | 'agents'
  | 'hidden'
  | 'held'
  | 'movedGrants'
  | 'proposals'
  | 'notices'
  | 'unserved'
  | 'indexing'
  | 'meaning'
>;

export const NO_CONTENTS: Contents = {
  hasRivalSettings: false,
  settingsLosses: [],
  agents: [],
  hidden: [],
  held: [],
  movedGrants: [],
  proposals: [],
  notices: [],
  unserved: [],
};

/** The part of the snapshot that comes from valid settings and, when it is open, the gate. */
export function contentsOf(file: PluginSettings, gate: Gate | undefined): Contents {
  const { acl, agents } = structuredClone(file.settings());
  const { held, movedGrants } = gate?.hiding.notices() ?? NO_CONTENTS;
  const tokens = gate?.tokens.list() ?? [];
  const settings = settingsOf(file);
  const portChanged = file.portChanged();
  const tokensOf = (id: string) =>
    tokenSummaries(
      tokens.filter(({ agent }) => agent === id),
      gate?.now() ?? 0,
      portChanged,
    );
  return {
    settings: { ...settings, acl },
    hasRivalSettings: file.hasRival(),
    settingsLosses: file.losses(),
    agents: agents
      .filter(({ id }) => id !== ANONYMOUS_AGENT || settings.anonymous)
      .map((agent) => summaryOf(agent, tokensOf(agent.id))),
    hidden: hiddenPaths(acl),
    held,
    movedGrants,
    proposals: gate?.review.proposals().map(abridged) ?? [],
    notices: gate?.review.notices() ?? [],
    unserved: gate?.warnings() ?? [],
    indexing: gate?.catalogue.progress(),
    meaning: gate?.meaning.status,
  };
}

function settingsOf(file: PluginSettings): Omit<VaultSettings, 'acl'> {
  const { auth, rateLimits, commands, promptsFolder = '', journal, meaning } = file.settings();
  return structuredClone({
    port: file.port(),
    anonymous: !auth.required,
    rateLimits,
    commands,
    promptsFolder,
    journalDays: journal.days,
    meaning: meaningChoiceOf(meaning),
  });
}

function summaryOf(agent: AgentSettings, tokens: TokenSummary[]): AgentSummary {
  const { id, name = id, scopes, ask, acl = {} } = agent;
  const uses = tokens.flatMap(({ lastUsed }) => lastUsed ?? []);
  return {
    id,
    name,
    scopes,
    ask,
    acl,
    tokens,
    lastUsed: uses.length > 0 ? Math.max(...uses) : undefined,
  };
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
