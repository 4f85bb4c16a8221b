import { type Plugin, PluginSettingTab, type SettingDefinitionGroup, type SettingDefinitionItem } from 'obsidian';
import { definitionOf, type Row } from '../parts/rows';
import type { Ui } from '../ui';
import { advancedGroups } from './advanced';
import { checkRow } from './check';
import { agentsRow, commandsRow, hiddenPathsRow, hiddenTagsRow, promptsRow, readOnlyRow, serverRow } from './main-rows';
import { meaningModelRows, meaningRow } from './meaning';

/** The definitions never change, and each row follows the snapshot itself: `update()` would drop focus and typing. */
export class SettingsTab extends PluginSettingTab {
  override icon = 'shield-check';
  private defined = false;

  constructor(
    plugin: Plugin,
    private readonly ui: Ui,
  ) {
    super(plugin.app, plugin);
    // Until Obsidian has asked for the definitions, there is nothing to refresh.
    ui.follow(this.isReadable, () => this.defined && this.refreshDomState());
  }

  private readonly isReadable = (): boolean => this.ui.snapshot.settings !== undefined;

  override getSettingDefinitions(): SettingDefinitionItem[] {
    this.defined = true;
    const { ui, isReadable: visible } = this;
    const group = (heading: string | undefined, rows: Row[]): SettingDefinitionGroup => {
      return { type: 'group', heading, visible, items: rows.map((row) => definitionOf(ui, row)) };
    };
    return [
      definitionOf(ui, serverRow),
      { ...definitionOf(ui, readOnlyRow(ui.owner)), visible },
      group(undefined, [agentsRow]),
      group('Hidden from all agents', [hiddenPathsRow, hiddenTagsRow]),
      group('Search', [meaningRow(ui.owner)]),
      group('Commands and prompts', [commandsRow, promptsRow]),
      {
        type: 'page',
        name: 'Advanced',
        desc: 'Port, path patterns, rules, rate limits, access without a token, and another model.',
        visible,
        items: [
          ...advancedGroups(ui.owner).map(([heading, rows]) => group(heading, rows)),
          group('Model for search by meaning', meaningModelRows(ui.owner)),
        ],
      },
      { type: 'group', items: [definitionOf(ui, checkRow)] },
    ];
  }
}
