import moment from 'moment';
import { Setting } from 'obsidian';
import { HOUR_MS } from '../../../base/time';
import { type ChangeSummary, pageOf, STDIO_AGENT } from '../../../owner/api';
import { button } from '../parts/buttons';
import { openDialog } from '../parts/dialog';
import { updateText } from '../parts/elements';
import { fixedList, PagedList, rowParts } from '../parts/list';
import { choice } from '../parts/rows';
import type { Ui } from '../ui';
import { agentName, count, when, workTitle } from '../words';
import { foldedDifferences } from './diff';

/**
 * Lists what would be undone, and undoes only that list. `from` may name an agent that has been removed. Its time holds
 * to the millisecond until the owner picks another.
 */
export function openUndoSince(parent: Ui, from: { agent?: string; time?: number } = {}): void {
  const ids = new Set([from.agent ?? '', ...parent.snapshot.agents.map(({ id }) => id), STDIO_AGENT]);
  openDialog(parent, 'Undo an agent’s changes', (dialog) => {
    const { ui, bodyEl } = dialog;
    let { agent = '', time = Date.now() - HOUR_MS } = from;
    let shown: { agent: string; time: number; changes: ChangeSummary[] } | undefined;
    const names = [...ids].map((id): [string, string] => [id, id ? agentName(ui.snapshot, id) : 'Choose an agent']);
    choice(bodyEl, 'Agent', names, agent, (id) => ((agent = id), list.restart()));
    const attr = { step: 1, 'aria-label': 'Since' };
    const input = new Setting(bodyEl).setName('Since').controlEl.createEl('input', { type: 'datetime-local', attr });
    input.value = moment(time).format(moment.HTML5_FMT.DATETIME_LOCAL_SECONDS);
    input.addEventListener('input', () => ((time = new Date(input.value).getTime()), list.restart()));
    const resultEl = bodyEl.createDiv({ attr: { role: 'status' } });
    const headingEl = bodyEl.createEl('p');

    const load = async (): Promise<ChangeSummary[]> => {
      const asked = { agent, time };
      const changes = agent === '' || Number.isNaN(time) ? [] : await ui.owner.changesSince(agent, time);
      shown = { ...asked, changes };
      const some = `${count(changes.length, 'change')} to undo, the latest first. Any that later work depends on will stay.`;
      const none = Number.isNaN(asked.time) ? 'Give a whole date and time.' : 'Nothing to undo since then.';
      updateText(headingEl, changes.length > 0 ? some : asked.agent && none);
      buttonEl.toggle(changes.length > 0);
      return changes;
    };
    const list = new PagedList(ui, bodyEl, async (page) => pageOf(await load(), page), {
      label: 'Changes to undo',
      pageSize: 20,
      row: (el, change, row) => {
        rowParts(el, workTitle(change), when(change.time));
        foldedDifferences(row, el, change);
      },
    });

    const undo = async (): Promise<void> => {
      if (shown?.agent !== agent || shown.time !== time) return;
      const listed = shown.changes.map((change) => ({ agent: change.agent, id: change.id }));
      const { undone, refused } = await ui.owner.undoSince(agent, time, listed);
      const left = refused.length > 0 ? `, and left ${refused.length.toLocaleString()}:` : '.';
      resultEl.empty();
      resultEl.createEl('p', { text: `Undid ${count(undone, 'change')}${left}` });
      fixedList(ui, resultEl, refused, {
        label: 'Left',
        pageSize: 10,
        row: (el, { reason }) => void rowParts(el, '', reason),
      });
      list.restart();
    };
    const { buttonEl } = button(ui, dialog.buttonsEl, 'Undo changes', undo).setCta();
    buttonEl.hide();
    dialog.addButton('Close');
    list.refresh();
  });
}
