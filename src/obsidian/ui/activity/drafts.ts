import { type AnswerKind, type DraftSummary, pageOf, type Snapshot } from '../../../owner/api';
import { button } from '../parts/buttons';
import { errorLine, updateText } from '../parts/elements';
import { fixedList, liveList, PagedList, rowParts } from '../parts/list';
import type { Ui } from '../ui';
import { agentName, count, when } from '../words';
import { answer, proposalsIn, titleOf, type Chosen } from './answer';
import { drawDifference, drawLegend, drawProblem, fileDifferences, folded } from './diff';

const CARD = 'vault-gate-card';
const STEPS: Record<string, number | undefined> = { arrowdown: 1, j: 1, arrowup: -1, k: -1 };
const ANSWERS: Record<string, AnswerKind | undefined> = { a: 'accept', r: 'reject' };

/** Each agent's waiting proposals, by note. */
export function draftList(ui: Ui, parent: HTMLElement, only?: string): void {
  const agentsOf = ({ proposals }: Snapshot): string[] =>
    [...new Set(proposals.map(({ agent }) => agent))].filter((agent) => agent === (only ?? agent));
  liveList(ui, parent, agentsOf, {
    label: 'Drafts',
    cls: 'vault-gate-drafts',
    empty: 'Nothing waits for your answer.',
    row: drawDraft,
  });
}

function chosenIn(items: readonly DraftSummary[], verdict: AnswerKind): Chosen {
  const blocked = verdict === 'reject' ? items.flatMap(({ problems }) => problems.map(({ proposal }) => proposal)) : [];
  return { ids: [...new Set([...items.flatMap(({ proposals }) => proposals), ...blocked])] };
}

function drawDraft(el: HTMLElement, agent: string, ui: Ui): void {
  // The buttons answer what is on screen, never what has arrived since.
  let items: DraftSummary[] = [];
  const barEl = el.createDiv('vault-gate-draft-bar');
  const titleEl = barEl.createDiv({ cls: 'vault-gate-title', attr: { role: 'status' } });
  const buttonsEl = barEl.createDiv('vault-gate-buttons');
  const accept = button(ui, buttonsEl, 'Accept all', () => answer(ui, 'accept', chosenIn(items, 'accept'))).setCta();
  button(ui, buttonsEl, 'Reject all', () => answer(ui, 'reject', chosenIn(items, 'reject')));
  const blockedEl = el.createDiv('vault-gate-detail mod-warning');
  drawLegend(el);
  el.createDiv({ cls: 'vault-gate-detail', text: 'Keys: ↓ ↑ to move, A to accept, R to reject.' });

  const load = async (): Promise<DraftSummary[]> => {
    items = await ui.owner.draft(agent);
    const [all = 0, good = 0] = [chosenIn(items, 'reject'), chosenIn(items, 'accept')].map(({ ids }) => ids.length);
    updateText(titleEl, `${agentName(ui.snapshot, agent)} · ${count(all, 'proposal')}`);
    updateText(blockedEl, all > good ? `${count(all - good, 'proposal')} cannot be accepted, marked below.` : '');
    accept.setButtonText(all > good ? `Accept ${good} of ${all}` : 'Accept all').buttonEl.toggle(good > 0);
    return items;
  };
  const list = new PagedList(ui, el, async (page) => pageOf(await load(), page), {
    label: 'Notes',
    pageSize: 100,
    row: drawCard,
  });
  // What the owner writes can make a conflict, or end one.
  ui.follow(({ proposals, versions }) => [proposals.map(({ id }) => id), versions.preview], list.refresh);
  listenToKeys(el);
}

function drawCard(el: HTMLElement, item: DraftSummary, ui: Ui): void {
  const { proposals, problems, action, kind } = item;
  const all = chosenIn([item], 'reject').ids;
  const title = kind === 'repair' ? 'Repair links after a move' : titleOf(ui, item);
  el.addClass(CARD, `mod-${item.files[0]?.kind ?? 'action'}`);
  el.setAttr('tabindex', 0);
  const { buttonsEl } = rowParts(el, title);
  const give = async (verdict: AnswerKind): Promise<void> => {
    // Until its row goes, an answered note takes no second answer.
    if (await answer(ui, verdict, { ...chosenIn([item], verdict), forOneNote: kind === 'ask' }))
      el.addClass('is-answered');
  };
  if (proposals.length > 0) button(ui, buttonsEl, 'Accept', () => give('accept')).buttonEl.dataset.answer = 'accept';
  button(ui, buttonsEl, 'Reject', () => give('reject')).buttonEl.dataset.answer = 'reject';

  for (const problem of problems) drawProblem(el, problem);
  const bodyEl = el.createDiv();
  if (kind === 'repair') fileDifferences(ui, bodyEl, item.key, true);
  else if (!action)
    ui.loader(errorLine(el), async () => drawDifference(ui, bodyEl, await ui.owner.netDifference(item)))();
  if (all.length > 1 || problems.length > 0)
    folded(el, all.length > 1 ? `Its ${all.length} proposals, one by one` : 'The whole proposal', (inside) =>
      drawProposals(ui, inside, item, all),
    );
}

function drawProposals(ui: Ui, parent: HTMLElement, { proposals: good }: DraftSummary, ids: string[]): void {
  fixedList(ui, parent, proposalsIn(ui, ids), {
    label: 'Proposals',
    pageSize: 10,
    row: (el, { id, time, fileCount }, row) => {
      const { buttonsEl } = rowParts(el, `Proposal ${ids.indexOf(id) + 1}`, when(time));
      if (good.includes(id)) button(row, buttonsEl, 'Accept this', () => answer(row, 'accept', { ids: [id] }));
      button(row, buttonsEl, 'Reject this', () => answer(row, 'reject', { ids: [id] }));
      fileDifferences(row, el, id, fileCount > 1);
    },
  });
}

/** After an answer the focus goes to the next note, never to its button, and a key that is held down answers once. */
function listenToKeys(el: HTMLElement): void {
  const cards = (): HTMLElement[] => [...el.querySelectorAll<HTMLElement>(`.${CARD}`)];
  let at = 0;
  const show = (index: number, block: ScrollLogicalPosition): void => {
    const card = cards()[Math.max(0, Math.min(index, cards().length - 1))];
    card?.focus({ preventScroll: true });
    card?.scrollIntoView({ block });
  };
  el.addEventListener('focusin', ({ target }) => {
    const index = cards().findIndex((card) => card.contains(target as Node));
    if (index !== -1) at = index;
    else if (target === cards()[0]?.parentElement) show(at, 'nearest');
  });
  el.addEventListener('keydown', (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const [step, verdict] = [STEPS[event.key.toLowerCase()], ANSWERS[event.key.toLowerCase()]];
    const card = (event.target as HTMLElement).closest(`.${CARD}`);
    if (step) show(card ? at + step : at, 'start');
    else if (!verdict) return;
    else if (!event.repeat && card?.matches(':not(.is-answered, :has([aria-busy]))'))
      card.querySelector<HTMLElement>(`[data-answer="${verdict}"]`)?.click();
    event.preventDefault();
  });
}
