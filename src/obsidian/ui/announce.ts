import type { Snapshot } from '../../owner/api';
import { openActivity } from './activity/pane';
import { alertsOf } from './alerts';
import type { Alert } from './parts/alert-rows';
import { offer } from './parts/buttons';
import type { Ui } from './ui';
import { agentName, quoted, workTitle } from './words';

const MOST_NOTICES = 3;
const NOTICE_MS = 20_000;

/** Only the newest, so that a busy agent cannot bury the editor in notices. */
function proposalAlerts(ui: Ui, snapshot: Snapshot): Alert[] {
  return snapshot.proposals.slice(-1).map((proposal) => {
    const name = quoted(agentName(snapshot, proposal.agent));
    return {
      key: `proposal ${proposal.id}`,
      text:
        proposal.kind === 'ask' ? `${name} asks: ${workTitle(proposal)}` : `A move by ${name} left links to repair.`,
      choices: [{ label: 'Review', run: () => openActivity(ui, 'Proposals') }],
    };
  });
}

/** Whether a dialog that opened now would take keystrokes meant for something else, or cover another dialog. */
function isBusy(): boolean {
  const typing =
    activeDocument.hasFocus() && activeDocument.activeElement?.closest('input, textarea, [contenteditable]');
  return Boolean(typing) || activeDocument.querySelector('.vault-gate-dialog') !== null;
}

/** Tells the owner of each new alert once: in its dialog if that disturbs nothing, and otherwise in a notice. */
export function announceAlerts(ui: Ui): void {
  const told = new Map<string, Ui | undefined>();
  let proposed = new Set<string>();
  ui.draw((snapshot) => {
    const alerts = [...alertsOf(ui, snapshot), ...proposalAlerts(ui, snapshot)];
    const keys = new Set(alerts.map(({ key }) => key));
    for (const [key, notice] of told) {
      if (keys.has(key)) continue;
      notice?.close();
      told.delete(key);
    }
    const fresh = alerts.filter(({ key }) => !told.has(key) && !proposed.has(key));
    proposed = new Set(snapshot.proposals.map(({ id }) => `proposal ${id}`));
    for (const [index, { key, text, choices, prompt }] of fresh.entries()) {
      told.set(key, undefined);
      if (prompt && !isBusy()) prompt();
      else if (index < MOST_NOTICES) told.set(key, offer(ui, text, choices, prompt ? 0 : NOTICE_MS));
    }
  });
}
