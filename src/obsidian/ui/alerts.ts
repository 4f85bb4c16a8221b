import { normalizePath } from 'obsidian';
import type { AgentSummary, ServerStatus, Snapshot } from '../../owner/api';
import { openPairing } from './agents/agent-dialog';
import { expiry, renew } from './agents/tokens';
import { button, type Choice } from './parts/buttons';
import { liveList, rowParts } from './parts/list';
import { openPause } from './pause-dialog';
import type { Ui } from './ui';
import { quoted } from './words';

/** Something that waits for the owner. The settings, the activity pane and a notice all show it alike. */
export interface Alert {
  key: string;
  text: string;
  choices: Choice[];
  /** Opens the dialog of an alert that should not wait to be clicked. */
  prompt?: () => void;
}

function serverAlerts({ owner }: Ui, server: ServerStatus): Alert[] {
  if (!('message' in server)) return [];
  const choices = [{ label: 'Try again', run: () => owner.retry() }];
  if (server.state === 'port-taken') choices.unshift({ label: 'Use a free port', run: () => owner.useFreePort() });
  return [{ key: `server ${server.message}`, text: `Vault Gate is not serving. ${server.message}`, choices }];
}

/** An expiring token needs no reminder once a later one has been issued in its place. */
function tokenAlerts(ui: Ui, { name, tokens }: AgentSummary): Alert[] {
  return tokens
    .filter(({ status }) => status === 'expiring')
    .filter(
      (token) => !tokens.some(({ status, issued }) => status === 'active' && issued > (token.lastUsed ?? token.issued)),
    )
    .map((token) => ({
      key: `token ${token.id}`,
      text: `A token of ${quoted(name)} ${expiry(token)}.`,
      choices: [{ label: 'Renew', run: () => renew(ui, token) }],
    }));
}

function asking(key: string, text: string, prompt: () => void): Alert {
  return { key, text, prompt, choices: [{ label: 'Answer', run: prompt }] };
}

async function openFile({ app }: Ui, path: string): Promise<void> {
  const file = app.vault.getFileByPath(normalizePath(path));
  if (!file) throw new Error(`${quoted(path)} is not in the vault.`);
  await app.workspace.getLeaf('tab').openFile(file);
}

export function alertsOf(ui: Ui, snapshot: Snapshot): Alert[] {
  const { owner } = ui;
  return [
    ...serverAlerts(ui, snapshot.server),
    ...snapshot.pairings.map((pairing) =>
      asking(`pairing ${pairing.id}`, `${quoted(pairing.clientName)} asks to use this vault.`, () =>
        openPairing(ui, pairing),
      ),
    ),
    ...snapshot.pauses.map((pause) =>
      asking(`pause ${pause.path}`, `Agents are paused: ${quoted(pause.path)} was hidden, and has gone.`, () =>
        openPause(ui, pause),
      ),
    ),
    ...snapshot.keptHidden.map(({ path }) => ({
      key: `kept ${path}`,
      text: `${quoted(path)} stays hidden from agents after its move.`,
      choices: [
        { label: 'Keep hidden', run: () => owner.answerKeptHidden(path, { show: false }) },
        { label: 'Show to agents', run: () => owner.answerKeptHidden(path, { show: true }) },
      ],
    })),
    ...snapshot.notices.map(({ id, path, message }) => ({
      key: `recovery ${id}`,
      text: message,
      choices: [
        ...(path ? [{ label: 'Open note', run: () => openFile(ui, path) }] : []),
        { label: 'Dismiss', run: () => owner.dismissNotice(id) },
      ],
    })),
    ...snapshot.agents.flatMap((agent) => tokenAlerts(ui, agent)),
  ];
}

export function alertList(ui: Ui, parent: HTMLElement): void {
  liveList(ui, parent, (snapshot) => alertsOf(ui, snapshot), {
    label: 'Waiting for you',
    cls: 'vault-gate-alerts',
    pageSize: 5,
    row: (el, { text, choices }, row) => {
      el.addClass('vault-gate-alert');
      const { buttonsEl } = rowParts(el, text);
      for (const { label, run } of choices) button(row, buttonsEl, label, run);
    },
  });
}
