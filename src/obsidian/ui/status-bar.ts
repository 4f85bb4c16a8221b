import { setIcon, setTooltip } from 'obsidian';
import type { ServerStatus, Snapshot } from '../../owner/api';
import { openActivity } from './activity/pane';
import type { Ui } from './ui';
import { count } from './words';

const STATES: Record<ServerStatus['state'], string> = {
  starting: 'Starting',
  stopped: 'Stopped',
  serving: 'Serving',
  'port-taken': 'Not serving',
  damaged: 'Not serving',
  failed: 'Not serving',
};

export function statusOf({ server, settings, held, indexing, proposals }: Snapshot): { text: string; icon: string } {
  const readOnly = settings?.acl.readOnly === true;
  const parts = [STATES[server.state]];
  if (readOnly) parts.push('Read-only');
  if (indexing) parts.push(`Indexing ${Math.floor((100 * indexing.done) / Math.max(1, indexing.total))}%`);
  if (proposals.length > 0) parts.push(count(proposals.length, 'proposal'));
  if (held.length > 0) parts.push(`${count(held.flatMap(({ paths }) => paths).length, 'file')} held`);
  const calm = readOnly ? 'lock' : 'shield-check';
  return { text: parts.join(' · '), icon: 'message' in server ? 'alert-triangle' : calm };
}

export function drawStatusBar(ui: Ui, el: HTMLElement): void {
  const open = (): void => void ui.run(() => openActivity(ui));
  el.addClass('mod-clickable', 'vault-gate-status');
  el.setAttrs({ role: 'button', tabindex: 0 });
  el.addEventListener('click', open);
  el.addEventListener('keydown', (event) => {
    if (event.key !== 'Enter' && event.key !== ' ') return;
    event.preventDefault();
    open();
  });
  const [iconEl, textEl] = [el.createSpan('vault-gate-icon'), el.createSpan()];
  ui.follow(
    (snapshot) => ({ ...statusOf(snapshot), waiting: snapshot.proposals.length + snapshot.held.length > 0 }),
    ({ text, icon, waiting }) => {
      setIcon(iconEl, icon);
      textEl.setText(text);
      el.toggleClass('mod-warning', waiting || icon === 'alert-triangle');
      setTooltip(el, `Vault Gate: ${text}`, { placement: 'top' });
    },
  );
}
