import type { AgentSummary, TokenSummary } from '../../../owner/api';
import { button } from '../parts/buttons';
import { confirm, openDialog } from '../parts/dialog';
import { updateText } from '../parts/elements';
import { liveList, rowParts } from '../parts/list';
import type { Ui } from '../ui';
import { agentIn, day, quoted, when } from '../words';
import { expiryChoice } from './agent-form';
import { openConnect, showConnection } from './connect';

export function lastUse(time: number | undefined): string {
  return time === undefined ? 'Not connected yet' : `Last used ${when(time)}`;
}

export function expiry({ status, expires }: TokenSummary): string {
  return status === 'expired' ? `expired on ${day(expires)}` : `expires on ${day(expires)}`;
}

export function renewalLabel({ isPaired }: TokenSummary): string {
  return isPaired ? 'Pair again' : 'Renew';
}

/** Without `days`, the new token lasts as long as the old one did. A paired app fetches its own. */
export async function renew(ui: Ui, agent: AgentSummary, token: TokenSummary, days?: number): Promise<void> {
  if (!token.isPaired) return showConnection(ui, await ui.owner.renewToken(token.id, days));
  const app = quoted(token.apps.join());
  openDialog(ui, `Pair ${app} again`, (dialog) => {
    const text = `${app} signed in through your browser, so there is nothing to paste. Find this vault among that app’s connections, and sign in again.`;
    dialog.bodyEl.createEl('p', { text });
    dialog.bodyEl.createEl('p', {
      text: `Obsidian then asks you, and offers the agent ${quoted(agent.name)} with the same folders. The old token ends when the new one is first used.`,
    });
    dialog.addButton('Done').setCta();
    // The request to pair opens by itself only while no other dialog is open.
    dialog.ui.draw(({ pairings }) => pairings.length > 0 && dialog.ui.close());
  });
}

export function openTokens(parent: Ui, agent: AgentSummary): void {
  openDialog(parent, `Tokens of ${quoted(agent.name)}`, (dialog) => {
    const { ui, bodyEl } = dialog;
    bodyEl.createEl('p', {
      cls: 'vault-gate-detail',
      text: 'A token is the password with which an app connects as this agent. Apps are listed by the names that they give.',
    });
    liveList(ui, bodyEl, (snapshot) => agentIn(snapshot, agent.id)?.tokens ?? [], {
      label: 'Tokens',
      empty: 'No tokens, so no app can connect as this agent.',
      pageSize: 10,
      key: ({ id }) => id,
      row: (el, token, row) => tokenRow(el, token, row, () => renew(row, agent, token, days())),
    });
    const days = expiryChoice(bodyEl, 'A new or renewed token lasts');
    dialog
      .addButton('New token', async () => openConnect(dialog, await ui.owner.issueToken(agent.id, days())))
      .setCta();
    dialog.addButton('Close');
  });
}

function tokenRow(el: HTMLElement, token: TokenSummary, ui: Ui, onRenew: () => unknown): (token: TokenSummary) => void {
  const { titleEl, detailEl, buttonsEl } = rowParts(el);
  const [datesEl, noteEl] = [detailEl.createDiv(), detailEl.createDiv('mod-warning')];
  const warning = 'An app that uses it is refused from its next call. You can issue a new token at any time.';
  button(ui, buttonsEl, renewalLabel(token), onRenew);
  button(ui, buttonsEl, 'Revoke', () =>
    confirm(ui, 'Revoke this token?', warning, 'Revoke', () => ui.owner.revokeToken(token.id)),
  ).setDestructive();
  return (current) => {
    const { apps, isPaired, isRenewed, issued, lastUsed, status } = current;
    updateText(titleEl, apps.join(', ') || (lastUsed === undefined ? 'No app yet' : 'An app that gave no name'));
    updateText(
      datesEl,
      `${isPaired ? 'Paired' : 'Issued'} ${when(issued)} · ${lastUse(lastUsed)} · ${expiry(current)}`,
    );
    datesEl.toggleClass('mod-warning', status !== 'active');
    updateText(noteEl, isRenewed && status !== 'expired' ? 'Renewed. It ends when the new token is first used.' : '');
  };
}
