import { type AgentSummary, ANONYMOUS_AGENT, type Snapshot } from '../../../owner/api';
import { iconButton } from '../parts/buttons';
import { confirm } from '../parts/dialog';
import { errorLine, updateText } from '../parts/elements';
import { liveList, rowParts } from '../parts/list';
import type { Ui } from '../ui';
import { agentIn, quoted } from '../words';
import { openEditAgent } from './agent-dialog';
import { openPreview } from './preview';
import { levelsInWords, rightsInWords } from './rights-words';
import { expiry, lastUse, openTokens } from './tokens';

function standing({ id, tokens, lastUsed }: AgentSummary, { settings }: Snapshot): [text: string, warn: boolean] {
  if (id === ANONYMOUS_AGENT)
    return settings?.anonymous ? ['Any app on this computer, with no token', true] : ['Off', false];
  const [longest] = tokens.toSorted((a, b) => b.expires - a.expires);
  if (!longest) return ['No token', false];
  return longest.status === 'active' ? [lastUse(lastUsed), false] : [`Its token ${expiry(longest)}`, true];
}

export function agentList(ui: Ui, parent: HTMLElement): void {
  liveList(ui, parent, (snapshot) => snapshot.agents.map((agent) => ({ agent, standing: standing(agent, snapshot) })), {
    label: 'Agents',
    empty: 'No agents yet, so nothing can get in.',
    key: ({ agent }) => agent.id,
    row: (el, { agent }, row) => {
      const { titleEl, detailEl, buttonsEl } = rowParts(el);
      const [rightsEl, levelsEl, standingEl] = [detailEl.createDiv(), detailEl.createDiv(), detailEl.createDiv()];
      const load = row.loader(errorLine(el), async () => {
        if (!agentIn(row.snapshot, agent.id)) return;
        const rights = await row.owner.rights({ agent: agent.id });
        updateText(rightsEl, rightsInWords(rights));
        updateText(levelsEl, levelsInWords(rights));
      });
      row.follow(({ versions }) => versions.preview, load);
      const warning = 'Its tokens stop working at once. Its changes stay, and you can still undo them.';
      const remove = (): void =>
        confirm(row, `Remove ${quoted(agent.name)}?`, warning, 'Remove', () => row.owner.removeAgent(agent.id));
      iconButton(row, buttonsEl, 'eye', 'See as this agent', () => openPreview(row, { agent: agent.id }));
      if (agent.id !== ANONYMOUS_AGENT) iconButton(row, buttonsEl, 'key', 'Tokens', () => openTokens(row, agent));
      iconButton(row, buttonsEl, 'pencil', 'Edit', () => openEditAgent(row, agent));
      iconButton(row, buttonsEl, 'trash-2', 'Remove', remove);
      return ({ agent: current, standing: [text, warn] }) => {
        agent = current;
        updateText(titleEl, agent.name);
        updateText(standingEl, text);
        standingEl.toggleClass('mod-warning', warn);
      };
    },
  });
}
