import type { Owner, Rate, Tier, VaultSettings } from '../../../owner/api';
import { type Binding, boundNumber, numberRow, type Row, toggleRow } from '../parts/rows';
import { aclRows } from './acl-rows';

const TIERS: Record<Tier, string> = {
  read: 'Reads',
  write: 'Writes',
  delete: 'Deletes',
  bulk: 'Bulk changes',
  execute: 'Actions',
  admin: 'Log and metrics',
};

export function plainSetting<Key extends 'port' | 'journalDays' | 'anonymous' | 'promptsFolder'>(
  owner: Owner,
  key: Key,
): Binding<VaultSettings[Key]> {
  return { get: ({ settings }) => settings?.[key], set: (value) => owner.updateSettings({ [key]: value }) };
}

function rateRow(owner: Owner, tier: Tier): Row {
  const name = TIERS[tier];
  const part = (field: keyof Rate): Binding<number> => ({
    get: ({ settings }) => settings?.rateLimits[tier][field],
    set: (value) =>
      owner.updateSettings({
        rateLimits: { [tier]: { ...owner.snapshot().settings?.rateLimits[tier], [field]: value } },
      }),
  });
  const draw: Row['draw'] = ({ controlEl }, ui) => {
    boundNumber(ui, controlEl, `${name} a minute`, part('perMinute'));
    controlEl.createSpan({ cls: 'vault-gate-detail', text: 'a minute,' });
    boundNumber(ui, controlEl, `${name} in a burst`, part('burst'));
    controlEl.createSpan({ cls: 'vault-gate-detail', text: 'in a burst' });
  };
  return { name, draw };
}

export function advancedGroups(owner: Owner): [heading: string | undefined, rows: Row[]][] {
  const anonymous = 'Any app on this computer may read the folders that you give to the agent named Anonymous.';
  return [
    [
      undefined,
      [
        numberRow(
          'Port',
          'For this computer only. After a change, connected apps need the new address.',
          plainSetting(owner, 'port'),
        ),
        numberRow('Days to keep changes', 'A change can be undone for this long.', plainSetting(owner, 'journalDays')),
        toggleRow('Allow access without a token', anonymous, plainSetting(owner, 'anonymous')),
      ],
    ],
    [
      'Rules for all agents',
      aclRows({ get: ({ settings }) => settings?.acl, set: (acl) => owner.updateSettings({ acl }) }),
    ],
    ['Rate limits for each agent', (Object.keys(TIERS) as Tier[]).map((tier) => rateRow(owner, tier))],
  ];
}
