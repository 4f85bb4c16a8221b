import type { AgentSummary, ServerStatus, Snapshot, TokenSummary } from '../../owner/api';
import { expiry, renew, renewalLabel } from './agents/tokens';
import type { Alert } from './parts/alert-rows';
import { type Choice, copy } from './parts/buttons';
import { confirm, openDialog } from './parts/dialog';
import type { Ui } from './ui';
import { count, quoted, when } from './words';

const LOSSES_SHOWN = 5;

/** Why nothing is served, with the ways out. */
export function serverAlerts(ui: Ui, server: ServerStatus): Alert[] {
  if (!('message' in server)) return [];
  const { owner } = ui;
  let text = `Vault Gate is not serving. ${server.message}`;
  const choices: Choice[] = [];
  if (server.state === 'port-taken') choices.push({ label: 'Use a free port', run: () => owner.useFreePort() });
  if (server.state === 'damaged') {
    const { lastGood, isLost, detail } = server;
    if (lastGood) {
      text += ` This computer has a good copy from ${when(lastGood.saved)}, with ${count(lastGood.agents, 'agent')}.`;
      choices.push({ label: 'Restore settings', run: () => owner.restoreSettings() });
    }
    if (isLost) choices.push({ label: 'Start afresh', run: () => confirmFreshStart(ui) });
    else choices.push({ label: 'Show details', run: () => showDetail(ui, detail) });
  }
  choices.push({ label: 'Try again', run: () => owner.retry() });
  return [{ key: `server ${server.message}`, text, choices }];
}

function confirmFreshStart(ui: Ui): void {
  const text = 'There will be no agents and no hiding rules, and every token stops working.';
  confirm(ui, 'Start with no settings?', text, 'Start afresh', () => ui.owner.startFromFile());
}

function showDetail(ui: Ui, text: string): void {
  openDialog(ui, 'Mend the settings file', (dialog) => {
    dialog.bodyEl.createEl('p', { text: 'To mend the file in a text editor, look here:' });
    dialog.bodyEl.createEl('pre', { cls: 'vault-gate-copyable', text });
    dialog.bodyEl.createEl('p', { text: 'To do without these settings, delete that file. You can then start afresh.' });
    dialog.addButton('Close');
  });
}

function rivalAlert(ui: Ui): Alert {
  const warning =
    'They replace this computer’s agents and hiding rules. The tokens of agents that they lack stop working.';
  const take = (): void =>
    confirm(ui, 'Use the other computer’s settings?', warning, 'Use theirs', () => ui.owner.startFromFile());
  return {
    key: 'rival settings',
    text: 'Settings that were begun on another computer have arrived by sync. This computer’s own still apply.',
    choices: [
      { label: 'Keep mine', run: () => ui.owner.restoreSettings() },
      { label: 'Use theirs', run: take },
    ],
  };
}

function lossAlerts(ui: Ui, losses: string[]): Alert[] {
  if (losses.length === 0) return [];
  const warning =
    'Every later change to the settings is taken back too, also anything that you hid since. An agent that returns needs a new token for its app.';
  const goBack = (): void =>
    confirm(ui, 'Go back to the earlier settings?', warning, 'Go back', () => ui.owner.restoreSettings());
  const more = losses.length > LOSSES_SHOWN ? `, and ${losses.length - LOSSES_SHOWN} more` : '';
  return [
    {
      key: `losses ${losses.join()}`,
      text: `Sync or another program changed Vault Gate’s settings, and removed ${losses.slice(0, LOSSES_SHOWN).join(', ')}${more}.`,
      choices: [
        { label: 'Go back', run: goBack },
        { label: 'Keep the change', run: () => ui.owner.startFromFile() },
      ],
    },
  ];
}

/** An agent, and the apps that use these tokens of it. */
function withApps({ name }: AgentSummary, tokens: TokenSummary[]): string {
  const apps = [...new Set(tokens.flatMap(({ apps }) => apps))].filter((app) => app !== name);
  return quoted(name) + (apps.length > 0 ? ` (${apps.join(', ')})` : '');
}

function addressAlerts({ owner }: Ui, { server, agents }: Snapshot): Alert[] {
  const apps = agents.flatMap((agent) => {
    const tokens = agent.tokens.filter(({ hasOldAddress }) => hasOldAddress);
    return tokens.length > 0 ? withApps(agent, tokens) : [];
  });
  if (server.state !== 'serving' || apps.length === 0) return [];
  return [
    {
      key: `address ${server.url}`,
      text: `The address is now ${server.url}. Give it to ${apps.join(', ')}. Tokens stay valid; renew one to get its whole set-up again.`,
      choices: [
        { label: 'Copy address', run: () => copy(activeDocument.body, server.url) },
        { label: 'Dismiss', run: () => owner.dismissAddressChange() },
      ],
    },
  ];
}

/** A reminder lasts until an app has moved on to a later token: one that was only issued may never have been pasted. */
function tokenAlerts(ui: Ui, agent: AgentSummary): Alert[] {
  const isSuperseded = ({ lastUsed, issued }: TokenSummary): boolean =>
    agent.tokens.some((later) => later.status === 'active' && later.lastUsed && later.issued > (lastUsed ?? issued));
  return agent.tokens
    .filter((token) => token.status === 'expiring' && !isSuperseded(token))
    .map((token) => ({
      key: `token ${token.id}`,
      text: `A token of ${withApps(agent, [token])} ${expiry(token)}.${token.isRenewed ? ' The app has not used its new one yet.' : ''}`,
      choices: [{ label: renewalLabel(token), run: () => renew(ui, agent, token) }],
    }));
}

/** What keeps apps from connecting, or soon will. */
export function setupAlerts(ui: Ui, snapshot: Snapshot): Alert[] {
  return [
    ...(snapshot.hasRivalSettings ? [rivalAlert(ui)] : []),
    ...lossAlerts(ui, snapshot.settingsLosses),
    ...addressAlerts(ui, snapshot),
    ...snapshot.lapsedPairings.map(({ id, clientName }) => ({
      key: `lapsed ${id}`,
      text: `${quoted(clientName)} was not connected: its browser page was closed, or the app stopped waiting. It has no token. Start again from that app.`,
      choices: [{ label: 'Dismiss', run: () => ui.owner.declinePairing(id) }],
    })),
    ...snapshot.agents.flatMap((agent) => tokenAlerts(ui, agent)),
  ];
}
