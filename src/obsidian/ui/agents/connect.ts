import { setIcon } from 'obsidian';
import type { ClientSetup, Connection } from '../../../owner/api';
import { button, copy } from '../parts/buttons';
import { type Dialog, openDialog } from '../parts/dialog';
import { choice } from '../parts/rows';
import type { Ui } from '../ui';
import { agentIn, agentName, day, quoted } from '../words';

/** Takes the place of `earlier`. It opens even if that was closed meanwhile, as a token is shown only once. */
export function openConnect(earlier: Dialog, connection: Connection): void {
  earlier.ui.close();
  showConnection(earlier.ui, connection);
}

export function showConnection(parent: Ui, connection: Connection): void {
  openDialog(parent, `Connect ${quoted(agentName(parent.snapshot, connection.agent))}`, (dialog) => {
    const { ui, bodyEl } = dialog;
    const { setups, token, expires } = connection;
    if (connection.isRenewal) {
      bodyEl.createEl('p', {
        text: 'Give the app this new token. The old one works until the new one is first used, and then ends.',
      });
    }
    const apps = setups.map(({ id, name }): [string, string] => [id, name]);
    choice(bodyEl, 'App', [...apps, ['', 'Another app']], setups[0]?.id ?? '', (id) => show(id));
    const setupEl = bodyEl.createDiv();
    const show = (id: string): void => {
      setupEl.empty();
      const setup = setups.find((each) => each.id === id);
      if (setup) return drawSetup(ui, setupEl, setup);
      setupEl.createEl('p', { text: 'Give the app this address, and this token as its bearer token.' });
      copyable(ui, setupEl, connection.url, 'Copy address');
      copyable(ui, setupEl, token, 'Copy token');
      const text = 'In a container on this computer, write host.docker.internal in place of 127.0.0.1.';
      setupEl.createEl('p', { cls: 'vault-gate-detail', text });
    };
    show(setups[0]?.id ?? '');
    const text = `This holds the agent’s token, which works like a password until ${day(expires)}. It is shown only now.`;
    bodyEl.createEl('p', { cls: 'vault-gate-detail', text });
    firstConnectionSign(ui, bodyEl, connection);
    dialog.addButton('Done');
  });
}

function copyable(ui: Ui, parent: HTMLElement, text: string, label: string): HTMLElement {
  parent.createEl('pre', { cls: 'vault-gate-copyable', text, attr: { tabindex: 0 } });
  const buttonsEl = parent.createDiv('vault-gate-buttons');
  button(ui, buttonsEl, label, () => copy(parent, text)).setCta();
  return buttonsEl;
}

function drawSetup(ui: Ui, el: HTMLElement, { name, steps, text, link, bundle }: ClientSetup): void {
  el.createEl('p', { text: steps });
  const buttonsEl = copyable(ui, el, text, bundle ? 'Copy token' : 'Copy');
  if (link) button(ui, buttonsEl, `Open in ${name}`, () => el.win.open(link));
  if (!bundle) return;
  button(ui, buttonsEl, 'Save extension', async () => {
    const { fileName, base64 } = await ui.owner.desktopBundle();
    const href = `data:application/octet-stream;base64,${base64}`;
    const anchor = el.createEl('a', { href, attr: { download: fileName } });
    anchor.click();
    anchor.detach();
  });
}

function firstConnectionSign(ui: Ui, parent: HTMLElement, { agent, tokenId, isRenewal }: Connection): void {
  const el = parent.createDiv({ cls: 'vault-gate-sign', attr: { role: 'status' } });
  ui.follow(
    (snapshot) => agentIn(snapshot, agent)?.tokens.find(({ id }) => id === tokenId)?.lastUsed !== undefined,
    (connected) => {
      el.empty();
      el.toggleClass('is-connected', connected);
      setIcon(el.createSpan('vault-gate-icon'), connected ? 'check' : 'circle');
      el.appendText(
        connected
          ? isRenewal
            ? 'Connected. The old token has ended.'
            : 'Connected'
          : 'Waiting for the first connection…',
      );
    },
  );
}
