import { Setting } from 'obsidian';
import { LIMITS } from '../../../base/limits';
import type { AnswerKind, ProposalSummary } from '../../../owner/api';
import { findCommand } from '../../internals';
import { button, onEnter } from '../parts/buttons';
import { openDialog } from '../parts/dialog';
import { fixedList, rowParts } from '../parts/list';
import type { Ui } from '../ui';
import { count, when, workTitle } from '../words';
import { fileDifferences } from './diff';

/** The proposals that one press answers. */
export interface Chosen {
  ids: string[];
  /** Set when the owner has seen only one note of them, and they may change others too. */
  forOneNote?: boolean;
}

export function titleOf(ui: Ui, work: Parameters<typeof workTitle>[0]): string {
  const command = work.action?.kind === 'command' ? findCommand(ui.app, work.action.id) : undefined;
  return command ? `Run the command ${command.name}` : workTitle(work);
}

export function proposalsIn(ui: Ui, ids: readonly string[]): ProposalSummary[] {
  return ui.snapshot.proposals.filter(({ id }) => ids.includes(id));
}

/** Gives the answer, after showing whatever else it reaches. A rejection may carry a few words. False if cancelled. */
export async function answer(ui: Ui, verdict: AnswerKind, { ids, forOneNote }: Chosen): Promise<boolean> {
  const more = await ui.owner.alsoReached(ids, verdict);
  const wider = forOneNote ? proposalsIn(ui, ids).filter(({ fileCount }) => fileCount > 1) : [];
  const all = [...ids, ...more];
  const isPlain = verdict === 'accept' && more.length + wider.length === 0;
  const words = isPlain ? '' : await confirmed(ui, verdict, all.length, proposalsIn(ui, more), wider);
  if (words === undefined) return false;
  await (verdict === 'accept' ? ui.owner.acceptProposals(all) : ui.owner.rejectProposals(all, words));
  return true;
}

/** The owner's words, or undefined if they cancel. */
function confirmed(
  parent: Ui,
  verdict: AnswerKind,
  total: number,
  more: ProposalSummary[],
  wider: ProposalSummary[],
): Promise<string | undefined> {
  const verb = verdict === 'accept' ? 'Accept' : 'Reject';
  const focused = activeDocument.querySelector<HTMLElement>(':focus');
  return new Promise((resolve) => {
    let words: string | undefined;
    let first: HTMLElement | undefined;
    const { ui } = openDialog(parent, `${verb} ${count(total, 'proposal')}`, (dialog) => {
      const why =
        verdict === 'accept' ? 'It builds on these, so they are accepted too:' : 'These build on it, so they go too:';
      listProposals(dialog.ui, dialog.bodyEl, why, more);
      listProposals(dialog.ui, dialog.bodyEl, 'These are answered whole, and change other files too:', wider);
      const input = verdict === 'reject' ? wordsField(dialog.bodyEl) : undefined;
      button(dialog.ui, dialog.buttonsEl, 'Cancel', () => dialog.ui.close());
      const { buttonEl } = dialog.addButton(verb, () => (words = input?.value ?? '')).setCta();
      if (input) onEnter(input, () => buttonEl.click());
      first = input ?? buttonEl;
    });
    first?.focus();
    ui.onClose(() => {
      focused?.focus({ preventScroll: true });
      resolve(words);
    });
  });
}

function listProposals(ui: Ui, parent: HTMLElement, heading: string, proposals: ProposalSummary[]): void {
  if (proposals.length === 0) return;
  parent.createEl('p', { text: heading });
  fixedList(ui, parent, proposals, {
    label: heading,
    pageSize: 10,
    row: (el, proposal, row) => {
      rowParts(el, titleOf(row, proposal), when(proposal.time));
      fileDifferences(row, el, proposal.id, proposal.fileCount > 1);
    },
  });
}

function wordsField(parent: HTMLElement): HTMLInputElement {
  const attr = { 'aria-label': 'Tell the agent why', maxlength: LIMITS.rejectionCharacters, placeholder: 'Optional' };
  const { controlEl } = new Setting(parent).setName('Tell the agent why');
  return controlEl.createEl('input', { type: 'text', cls: 'vault-gate-words', attr });
}
