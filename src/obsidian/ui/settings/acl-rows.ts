import { TextComponent } from 'obsidian';
import type { Acl, AclEdit, Snapshot } from '../../../owner/api';
import { iconButton } from '../parts/buttons';
import { liveList, rowParts } from '../parts/list';
import { adder, type Binding, bodyOf, chips, type Row, toggleRow } from '../parts/rows';

interface AclBinding {
  get: (snapshot: Snapshot) => Acl | undefined;
  set: (edit: AclEdit) => Promise<unknown>;
}

type Rule = NonNullable<Acl['rules']>[number];

function text(entry: string): string {
  return entry === '**' ? '** (everything)' : entry;
}

/** Removing the last entry saves an empty list, never an omitted one. */
export function listRow(name: string, desc: string, example: string, empty: string, list: Binding<string[]>): Row {
  const draw: Row['draw'] = (setting, ui) => {
    const items = (): string[] => list.get(ui.snapshot) ?? [];
    adder(ui, setting.controlEl, name, example, (typed) => list.set([...new Set([...items(), typed])]));
    const remove = (item: string): Promise<unknown> => list.set(items().filter((other) => other !== item));
    chips(ui, bodyOf(setting, ui), { label: name, empty, items, text, remove });
  };
  return { name, desc, draw };
}

/** An omitted list is drawn as the entry that it stands for, so that adding to it changes nothing else. */
export function aclRows({ get, set }: AclBinding, alwaysStrict = false): Row[] {
  const list = (
    field: 'readPaths' | 'writePaths' | 'deletePaths' | 'defaultScopes',
    all: string,
  ): Binding<string[]> => ({
    get: (snapshot) => {
      const acl = get(snapshot);
      const strict = field === 'readPaths' && (alwaysStrict || acl?.strictReadDefault);
      return acl && (acl[field] ?? (strict ? [] : [all]));
    },
    set: (entries) => set({ [field]: entries }),
  });
  const syntax = 'A folder covers all below it, ** is everything, and ! in front denies.';
  const nothing = 'Empty, so nothing is allowed.';
  return [
    listRow('Readable paths', syntax, 'Projects', nothing, list('readPaths', '**')),
    listRow(
      'Writable paths',
      'Where files may be created and edited. What you take out cannot be deleted from either.',
      'Inbox',
      nothing,
      list('writePaths', '**'),
    ),
    listRow(
      'Deletable paths',
      'Where files may be deleted or moved from.',
      'Inbox',
      nothing,
      list('deletePaths', '**'),
    ),
    rulesRow({ get: (snapshot) => get(snapshot)?.rules, set: (rules) => set({ rules }) }),
    listRow(
      'Default scopes',
      'The most that is allowed where no rule matches.',
      'read:notes',
      nothing,
      list('defaultScopes', '*'),
    ),
    toggleRow('Strict read default', 'Allow no reading until a readable path is listed.', {
      get: (snapshot) => get(snapshot)?.strictReadDefault,
      set: (strictReadDefault) => set({ strictReadDefault }),
    }),
  ];
}

function rulesRow({ get, set }: Binding<Rule[]>): Row {
  const draw: Row['draw'] = (setting, ui) => {
    const rules = (): Rule[] => get(ui.snapshot) ?? [];
    const bodyEl = bodyOf(setting, ui);
    const indexOf = (rule: Rule): number =>
      rules().findLastIndex((other) => JSON.stringify(other) === JSON.stringify(rule));
    const moveUp = async (rule: Rule): Promise<void> => {
      const at = indexOf(rule);
      if (at > 0)
        await set(
          rules()
            .toSpliced(at, 1)
            .toSpliced(at - 1, 0, rule),
        );
    };
    liveList(ui, bodyEl, rules, {
      label: 'Rules',
      row: (el, rule, row) => {
        const { buttonsEl } = rowParts(el, rule.glob, rule.scopes.join(', ') || 'Hidden');
        iconButton(row, buttonsEl, 'chevron-up', 'Move up', () => moveUp(rule));
        iconButton(row, buttonsEl, 'x', 'Remove rule', () => set(rules().filter((_, at) => at !== indexOf(rule))));
      },
    });
    const formEl = bodyEl.createDiv('vault-gate-buttons');
    adder(ui, formEl, 'Rule pattern', 'Archive/**', async (glob) => {
      await set([...rules(), { glob, scopes: scopes.getValue().match(/[^\s,]+/g) ?? [] }]);
      scopes.setValue('');
    });
    const scopes = new TextComponent(formEl).setPlaceholder('Scopes, or none to hide');
    scopes.inputEl.setAttr('aria-label', 'Rule scopes');
    formEl.insertBefore(scopes.inputEl, formEl.querySelector('button'));
  };
  return { name: 'Rules', desc: 'Each caps the scopes on matching paths. The last match wins.', draw };
}
