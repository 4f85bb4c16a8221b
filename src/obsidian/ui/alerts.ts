import { normalizePath } from 'obsidian';
import type { Pairing, Snapshot } from '../../owner/api';
import { openPairing } from './agents/agent-dialog';
import { hidingAlerts } from './held';
import { type Alert, alertRows } from './parts/alert-rows';
import { serverAlerts, setupAlerts } from './setup-alerts';
import type { Ui } from './ui';
import { quoted } from './words';

function pairingAlert(ui: Ui, pairing: Pairing): Alert {
  const prompt = (): void => openPairing(ui, pairing);
  const text = `${quoted(pairing.clientName)} asks to use this vault.`;
  return { key: `pairing ${pairing.id}`, text, prompt, choices: [{ label: 'Answer', run: prompt }] };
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
    ...snapshot.pairings.map((pairing) => pairingAlert(ui, pairing)),
    ...hidingAlerts(ui, snapshot),
    ...snapshot.unserved.map(({ cause, message }) => ({ key: `unserved ${cause}`, text: message, choices: [] })),
    ...snapshot.notices.map(({ id, path, message }) => ({
      key: `recovery ${id}`,
      text: message,
      choices: [
        ...(path ? [{ label: 'Open note', run: () => openFile(ui, path) }] : []),
        { label: 'Dismiss', run: () => owner.dismissNotice(id) },
      ],
    })),
    ...setupAlerts(ui, snapshot),
  ];
}

export function alertList(ui: Ui, parent: HTMLElement): void {
  alertRows(ui, parent, (snapshot) => alertsOf(ui, snapshot));
}
