import { describeDownload, type Owner, type Snapshot } from '../../../owner/api';
import { boundText, type Row, toggleRow } from '../parts/rows';

const PURPOSE = 'Agents also find notes that say the same in other words. Your notes stay on this computer.';

/** The one switch. Its description says beforehand what turning it on will do, and afterwards how far that has come. */
export function meaningRow(owner: Owner): Row {
  const row = toggleRow('Search by meaning', PURPOSE, {
    get: ({ settings }) => settings?.meaning.enabled,
    set: (enabled) => owner.updateSettings({ meaning: { enabled } }),
  });
  const draw: Row['draw'] = (setting, ui) => {
    row.draw(setting, ui);
    setting.descEl.empty();
    const [descEl, statusEl] = [setting.descEl.createDiv(), setting.descEl.createDiv({ attr: { role: 'status' } })];
    ui.follow(sourceText, (text) => descEl.setText(`${PURPOSE} ${text}`));
    ui.follow(statusText, (text) => statusEl.setText(text));
  };
  return { ...row, draw };
}

export function meaningModelRows(owner: Owner): Row[] {
  const textRow = (key: 'model' | 'url', name: string, desc: string, placeholder: string): Row => ({
    name,
    desc,
    draw: ({ controlEl }, ui) =>
      void boundText(ui, controlEl, name, {
        get: ({ settings }) => settings?.meaning[key],
        set: (value) => owner.updateSettings({ meaning: { [key]: value } }),
      }).setPlaceholder(placeholder),
  });
  const endpoint = 'For other languages and larger models: a server on this computer, such as http://127.0.0.1:11434.';
  return [
    textRow('url', 'Endpoint', endpoint, 'None'),
    textRow('model', 'Model', 'Its name at the endpoint. Without an endpoint, the folder that holds it.', 'Default'),
  ];
}

function sourceText({ settings }: Snapshot): string {
  const { model, url } = settings?.meaning ?? {};
  if (url) return `Sends the notes that agents may read to ${url}.`;
  return model ? `Uses the model in ${model}.` : `Downloads the English model ${describeDownload()}, once.`;
}

function statusText({ meaning, agents }: Snapshot): string {
  switch (meaning?.state) {
    case 'loading':
      return 'Loading the model…';
    case 'downloading':
      return `Downloading… ${Math.floor((100 * meaning.done) / meaning.total)}%`;
    case 'indexing':
      return `Indexing… ${meaning.done.toLocaleString()} of ${meaning.total.toLocaleString()} files`;
    case 'ready':
      return agents.length > 0 ? 'Ready.' : 'Ready. Notes are indexed once an agent may read them.';
    case 'failed':
      return `Searching by words alone. ${meaning.message}`;
    default:
      return '';
  }
}
