import { GateError, invalidArgument } from '../base/errors';
import { DAY_MS } from '../base/time';
import { clientSetups, setupsFor } from '../clients/setup';
import type { Gate } from '../gate/gate';
import { ANONYMOUS_AGENT } from '../policy/schema';
import { addAgent, editAgent, findAgent, freeAgentId } from '../settings/agents';
import type { SettingsFile } from '../settings/settings-file';
import type { TokenOptions, TokenStore } from '../state/tokens';
import type { AgentEdit, Connection, Subject } from './api';
import { noLongerWaiting, type Pairings } from './pairings';

const MOST_DAYS = 36_500;

/**
 * Issues every token, for the plugin and the command line. `scopesOf` gives the most that the token may ever hold, and
 * throws if there is no such agent. On each call, those scopes are cut down to the ones that the agent has then.
 */
export function issueToken(
  tokens: TokenStore,
  agent: string,
  ttlMs: number,
  scopesOf: () => readonly string[],
  options?: TokenOptions,
) {
  if (agent === ANONYMOUS_AGENT) throw invalidArgument('The anonymous agent is for callers with no token.');
  return tokens.issue(agent, scopesOf(), ttlMs, options);
}

/** A vault's agents and their tokens. */
export class AgentAdmin {
  constructor(
    private readonly gate: Gate,
    private readonly file: SettingsFile,
    /** The MCP address. Throws unless this vault is served there. */
    private readonly address: () => string,
  ) {}

  /** The id is one that no earlier agent has left a token, a change or a proposal under. */
  async add(edit: AgentEdit): Promise<string> {
    const { review, tokens } = this.gate;
    const name = edit.name ?? '';
    const taken = [...(await review.changes()), ...review.proposals(), ...tokens.list()].map(({ agent }) => agent);
    return this.file.edit((stored) => {
      const agent = addAgent(stored, freeAgentId(stored, name, taken));
      editAgent(agent, { ...edit, name });
      return agent.id;
    });
  }

  update(id: string, edit: AgentEdit): void {
    this.file.edit((stored) => editAgent(findAgent(stored, id), edit));
  }

  /** The tokens go first, so that no failure and no stale synced file can leave one working. */
  async remove(id: string): Promise<void> {
    const { review, tokens } = this.gate;
    tokens.revokeAgent(id);
    this.file.edit((stored) => {
      const agent = findAgent(stored, id);
      stored.agents = stored.agents?.filter((other) => other !== agent);
      if (id === ANONYMOUS_AGENT) stored.auth = { ...stored.auth, required: true };
    });
    const draft = review.proposals().filter(({ agent, kind }) => agent === id && kind === 'ask');
    if (draft.length > 0) await review.reject(draft.map((proposal) => proposal.id));
  }

  async issue(id: string, days: number, options: TokenOptions = {}): Promise<Connection> {
    checkDays(days);
    const url = this.address();
    const allScopes = () => {
      findAgent(this.file.stored(), id);
      // Every scope, so that the token follows later changes of its agent's rights.
      return ['*'];
    };
    const { token, info } = await issueToken(this.gate.tokens, id, Math.round(days * DAY_MS), allScopes, options);
    const replaced = this.gate.tokens.list().filter((other) => options.replaces?.includes(other.id));
    const isRenewal = replaced.length > 0;
    const apps = replaced.flatMap((other) => other.apps ?? []);
    const setups = setupsFor(apps, clientSetups(url, token, this.gate.name, isRenewal));
    return { agent: id, tokenId: info.id, token, expires: info.expires, url, setups, isRenewal };
  }

  /** The new token also replaces earlier renewals of the old one, and what the old one was to replace. */
  renew(tokenId: string, days?: number): Promise<Connection> {
    const tokens = this.gate.tokens.list();
    const old = tokens.find(({ id }) => id === tokenId);
    if (!old) throw new GateError('not_found', 'That token has been revoked. Issue a new one.');
    const lineage = [old.id, ...(old.replaces ?? [])];
    const replaces = tokens
      .filter(({ id, replaces = [] }) => [id, ...replaces].some((other) => lineage.includes(other)))
      .map(({ id }) => id);
    return this.issue(old.agent, days ?? Math.min(MOST_DAYS, (old.expires - old.issued) / DAY_MS), { replaces });
  }

  /** If the app never collects its token, the token goes, and so does an agent that was made for it. */
  async pair(pairings: Pairings, pairingId: string, { agent, edit = {} }: Subject, days: number): Promise<string> {
    const pairing = pairings.get(pairingId);
    const { clientName: pairedApp } = pairing;
    const { tokens } = this.gate;
    checkDays(days);
    if (agent !== undefined) this.update(agent, edit);
    const id = agent ?? (await this.add({ ...edit, name: edit.name ?? pairedApp }));
    const tokensOfAgent = () => tokens.list().filter((other) => other.agent === id);
    const replaces = tokensOfAgent().flatMap((other) => (other.pairedApp === pairedApp ? other.id : []));
    const { token, tokenId, expires } = await this.issue(id, days, { pairedApp, replaces });
    const takeBack = async (): Promise<void> => {
      tokens.revoke(tokenId);
      if (agent === undefined && tokensOfAgent().length === 0) await this.remove(id);
    };
    // An agent that cannot be removed just now has no token, and is in the owner's list.
    const onLapse = () =>
      void takeBack()
        .catch(() => undefined)
        .then(() => pairings.noteLapse(pairing));
    if (pairings.answer(pairingId, { token, expires, onLapse })) return id;
    await takeBack();
    throw noLongerWaiting();
  }
}

function checkDays(days: number): void {
  if (!(days > 0 && days <= MOST_DAYS))
    throw invalidArgument(`A token lasts more than 0 and at most ${MOST_DAYS} days.`);
}
