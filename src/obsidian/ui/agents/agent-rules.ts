import { Setting } from 'obsidian';
import { type AgentSummary, ANONYMOUS_AGENT, ASK_FAMILIES, SCOPE_DESCRIPTIONS } from '../../../owner/api';
import { button } from '../parts/buttons';
import { openDialog } from '../parts/dialog';
import { drawRows, type Row, toggleRow } from '../parts/rows';
import { aclRows, listRow } from '../settings/acl-rows';
import type { Ui } from '../ui';
import { agentIn, quoted } from '../words';
import { openPreview, previewSummary } from './preview';

const ASK_NAMES = new Map([
  ['write', 'Ask before writing'],
  ['delete', 'Ask before deleting or moving'],
  ['bulk', 'Ask before many changes at once'],
  ['execute', 'Ask before opening notes or running anything'],
]);

export function openAgentRules(parent: Ui, { id, name }: AgentSummary): void {
  openDialog(parent, `Advanced rules of ${quoted(name)}`, (dialog) => {
    const { ui, bodyEl } = dialog;
    const { owner } = ui;
    const section = (heading: string, rows: Row[]): void => {
      new Setting(bodyEl).setName(heading).setHeading();
      drawRows(ui, bodyEl, rows);
    };
    const member = (field: 'scopes' | 'ask', item: string, label: string, desc: string): Row =>
      toggleRow(label, desc, {
        get: (snapshot) => agentIn(snapshot, id)?.[field].includes(item),
        set: (on) => {
          const others = agentIn(ui.snapshot, id)?.[field].filter((other) => other !== item) ?? [];
          return owner.updateAgent(id, { [field]: on ? [...others, item] : others });
        },
      });
    const isNamed = (scope: string): boolean => Object.hasOwn(SCOPE_DESCRIPTIONS, scope);
    const scopes = (): string[] => agentIn(ui.snapshot, id)?.scopes ?? [];

    bodyEl.createEl('p', {
      cls: 'vault-gate-detail',
      text: 'Changes apply at once. They can only narrow what the vault allows.',
    });
    previewSummary(ui, bodyEl, { agent: id });
    section(
      'Paths',
      aclRows(
        { get: (snapshot) => agentIn(snapshot, id)?.acl, set: (acl) => owner.updateAgent(id, { acl }) },
        id === ANONYMOUS_AGENT,
      ),
    );
    section('Scopes', [
      ...Object.entries(SCOPE_DESCRIPTIONS).map(([scope, label]) => member('scopes', scope, label, scope)),
      listRow('Wider scopes', 'These grant their scopes whatever the switches above say.', 'read:*', 'None.', {
        get: () => scopes().filter((scope) => !isNamed(scope)),
        set: (wider) => owner.updateAgent(id, { scopes: [...new Set([...scopes().filter(isNamed), ...wider])] }),
      }),
    ]);
    section(
      'Asking',
      ASK_FAMILIES.map((family) => member('ask', family, ASK_NAMES.get(family) ?? family, '')),
    );
    button(ui, dialog.buttonsEl, 'See as this agent', () => openPreview(ui, { agent: id }));
    dialog.addButton('Done').setCta();
  });
}
