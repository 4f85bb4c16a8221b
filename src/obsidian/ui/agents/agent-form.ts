import { Setting } from 'obsidian';
import { type AgentEdit, type AgentSummary, ANONYMOUS_AGENT, FOLDER_LEVELS, type Subject } from '../../../owner/api';
import { button } from '../parts/buttons';
import { errorLine, updateText } from '../parts/elements';
import { choice } from '../parts/rows';
import type { Ui } from '../ui';
import { folderPicker } from './folder-picker';
import { openPreview } from './preview';
import { rightsInWords } from './rights-words';

/** Gives the subject as it stands. That holds only what the owner touched, so saving it undoes no rename or sync. */
export function agentForm(ui: Ui, parent: HTMLElement, saved: AgentSummary | undefined, name = ''): () => Subject {
  const edit: AgentEdit = saved ? {} : { name };
  const subject = (): Subject => ({ agent: saved?.id, edit: { ...edit } });
  const mayWrite = saved?.id !== ANONYMOUS_AGENT;

  new Setting(parent).setName('Name').addText((text) => {
    text.inputEl.setAttr('aria-label', 'Name');
    text.setPlaceholder('Research assistant').setValue(saved?.name ?? name);
    text.onChange((typed) => (edit.name = typed));
  });

  const showLevels = folderPicker(ui, parent, {
    levels: FOLDER_LEVELS.filter((level) => mayWrite || level !== 'write'),
    subject,
    choose: async (path, level) => {
      const before = edit.levels;
      const levels = (edit.levels = { ...before, [path]: level });
      try {
        await ui.owner.rights(subject());
      } catch (error) {
        if (edit.levels === levels) edit.levels = before;
        throw error;
      } finally {
        summarise();
      }
    },
  });

  if (mayWrite) {
    const asking = new Setting(parent).setName('Ask before changes').setDesc('Each change waits for you to accept it.');
    asking.addToggle((toggle) => {
      const start = ['write', 'delete'].every((family) => saved?.ask.includes(family));
      toggle.toggleEl.setAttrs({ role: 'switch', 'aria-label': 'Ask before changes', 'aria-checked': start });
      toggle.setValue(start).onChange((on) => {
        toggle.toggleEl.setAttr('aria-checked', on);
        edit.asksFirst = on;
        summarise();
      });
    });
  }

  const summaryEl = parent.createDiv('vault-gate-row vault-gate-summary');
  const rightsEl = summaryEl.createDiv({ cls: 'vault-gate-row-text vault-gate-title', attr: { role: 'status' } });
  button(ui, summaryEl, 'See as this agent', () => openPreview(ui, subject()));
  const summarise = ui.loader(errorLine(parent), async () => {
    const rights = await ui.owner.rights(subject());
    updateText(rightsEl, rightsInWords(rights));
    showLevels(rights.named);
  });
  ui.follow(({ versions }) => versions.preview, summarise);
  return subject;
}

const EXPIRIES: [string, string][] = [
  ['1', '1 day'],
  ['7', '7 days'],
  ['30', '30 days'],
  ['90', '90 days'],
  ['365', '1 year'],
];

/** Gives the chosen number of days. */
export function expiryChoice(parent: HTMLElement, name = 'Expires after'): () => number {
  let days = '90';
  const setting = choice(parent, name, EXPIRIES, days, (value) => (days = value));
  setting.setDesc('You get a reminder first, and can renew it.');
  return () => Number(days);
}
