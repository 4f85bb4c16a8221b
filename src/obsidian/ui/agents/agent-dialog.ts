import { Notice } from 'obsidian';
import { type AgentSummary, ANONYMOUS_AGENT, type Pairing, type Snapshot, type Subject } from '../../../owner/api';
import { alertRows } from '../parts/alert-rows';
import { button } from '../parts/buttons';
import { openDialog } from '../parts/dialog';
import { choice } from '../parts/rows';
import { serverAlerts } from '../setup-alerts';
import type { Ui } from '../ui';
import { agentIn, quoted } from '../words';
import { agentForm, expiryChoice } from './agent-form';
import { openAgentRules } from './agent-rules';
import { openConnect } from './connect';

/** A new agent with no folder would connect and see nothing, which looks like a fault in the client. */
function checkNew({ agents }: Snapshot, { agent, edit }: Subject): void {
  if (agent !== undefined) return;
  const name = edit?.name?.trim();
  if (!name) throw new Error('Give the agent a name.');
  if (agents.some((other) => other.name === name)) throw new Error(`There is already an agent named ${quoted(name)}.`);
  if (!Object.values(edit?.levels ?? {}).some((level) => level === 'read' || level === 'write'))
    throw new Error('Let it read at least one folder, or the whole vault.');
}

/** The agent that an app of this name was paired with before, or else one that has its name. */
function earlierAgent(agents: AgentSummary[], { clientName }: Pairing): AgentSummary | undefined {
  const paired = agents.findLast(({ tokens }) =>
    tokens.some(({ isPaired, apps }) => isPaired && apps.includes(clientName)),
  );
  return paired ?? agents.find(({ name }) => name === clientName);
}

export function openAddAgent(parent: Ui): void {
  openDialog(parent, 'Add an agent', (dialog) => {
    const { owner } = dialog.ui;
    const subject = agentForm(dialog.ui, dialog.bodyEl, undefined);
    const days = expiryChoice(dialog.bodyEl);
    alertRows(dialog.ui, dialog.bodyEl, ({ server }) => serverAlerts(dialog.ui, server));
    // If the token is refused, the next press must not add the agent a second time.
    let id: string | undefined;
    const add = async (): Promise<void> => {
      const { edit = {} } = subject();
      checkNew(dialog.ui.snapshot, { agent: id, edit });
      if (dialog.ui.snapshot.server.state !== 'serving')
        throw new Error('No app can be set up until Vault Gate is serving.');
      if (id === undefined) id = await owner.addAgent(edit);
      else await owner.updateAgent(id, edit);
      openConnect(dialog, await owner.issueToken(id, days()));
    };
    dialog.addButton('Add and connect', add).setCta();
    dialog.addButton('Cancel');
  });
}

export function openEditAgent(parent: Ui, agent: AgentSummary): void {
  openDialog(parent, `Edit ${quoted(agent.name)}`, (dialog) => {
    const subject = agentForm(dialog.ui, dialog.bodyEl, agent);
    const save = (): Promise<void> => dialog.ui.owner.updateAgent(agent.id, subject().edit ?? {});
    const saveAndGoOn = async (): Promise<void> => {
      await save();
      dialog.ui.close();
      openAgentRules(parent, agent);
    };
    dialog.addButton('Save and open advanced rules', saveAndGoOn).setClass('mod-secondary');
    dialog.addButton('Save', save).setCta();
    dialog.addButton('Cancel');
  });
}

/** Closing it answers nothing: the request waits in the activity pane until it expires. */
export function openPairing(parent: Ui, pairing: Pairing): void {
  openDialog(parent, 'Connect an app', (dialog) => {
    const { ui, bodyEl } = dialog;
    bodyEl.createEl('p', { text: `An app that calls itself ${quoted(pairing.clientName)} asks to use this vault.` });
    bodyEl.createDiv({ cls: 'vault-gate-pairing-code', text: pairing.code });
    const caution = 'Go on only if you started this just now, and your browser shows the same code.';
    bodyEl.createEl('p', {
      cls: 'vault-gate-detail',
      text: `${caution} The app is on this computer (${pairing.redirectHost}).`,
    });

    const agents = ui.snapshot.agents.filter(({ id }) => id !== ANONYMOUS_AGENT);
    const earlier = earlierAgent(agents, pairing);
    if (agents.length > 0) {
      const saved = agents.map(({ id, name }): [string, string] => [id, name]);
      const setting = choice(bodyEl, 'Connect as', [['', 'A new agent'], ...saved], earlier?.id ?? '', (id) =>
        showForm(id),
      );
      if (earlier) setting.setDesc('An app that pairs again keeps its agent, and its new token ends its old one.');
    }
    const formEl = bodyEl.createDiv();
    let form: Ui | undefined;
    let subject: () => Subject;
    const showForm = (id: string): void => {
      form?.close();
      formEl.empty();
      form = ui.part();
      subject = agentForm(form, formEl, agentIn(ui.snapshot, id), pairing.clientName);
    };
    showForm(earlier?.id ?? '');
    const days = expiryChoice(bodyEl);

    let answering = false;
    const answer = async (command: () => Promise<unknown>): Promise<void> => {
      answering = true;
      await command().finally(() => (answering = false));
      ui.close();
    };
    const allow = async (): Promise<void> => {
      checkNew(ui.snapshot, subject());
      await ui.owner.approvePairing(pairing.id, subject(), days());
      new Notice(`${quoted(pairing.clientName)} may now connect.`);
    };
    button(ui, dialog.buttonsEl, 'Allow', () => answer(allow)).setCta();
    button(ui, dialog.buttonsEl, 'Decline', () => answer(() => ui.owner.declinePairing(pairing.id)));
    ui.draw(({ pairings }) => {
      if (answering || pairings.some(({ id }) => id === pairing.id)) return;
      new Notice(
        `${quoted(pairing.clientName)} is no longer waiting, or its browser page was closed. Start again from that app.`,
      );
      ui.close();
    });
  });
}
