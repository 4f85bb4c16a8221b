import fs from 'node:fs';
import path from 'node:path';
import type * as api from 'obsidian';
import type { Owner } from '../../../src/owner/api';
import { App } from '../app';
import { EmbeddedEditor, TextFileView } from '../editor';
import { standsFor } from '../typed';
import type { Plugin } from '../plugin';
import { FolderAdapter } from './adapter';
import { Renderer } from './renderer';
import { LaggingWatcher, systemHasReported } from './watcher';
import { focus, openWindows } from './windows';

export interface StandInOptions {
  /** The folder that holds the built `main.js` and `manifest.json`. */
  build: string;
  /** Milliseconds until a change on disk is noticed. */
  lag?: number;
  configDir?: string;
  internals?: boolean;
}

/** Stands in for Obsidian with one vault open: a real folder, and the built plugin. */
export class StandIn {
  readonly app: App;
  readonly adapter: FolderAdapter;
  readonly windows = openWindows();
  readonly renderer = new Renderer(this.windows.main);
  readonly settingsFile: string;
  plugin?: Plugin;
  private readonly manifest: api.PluginManifest;
  private readonly code: string;
  private readonly settingsWatcher: LaggingWatcher;

  constructor(root: string, { build, lag = 500, configDir, internals = true }: StandInOptions) {
    this.adapter = new FolderAdapter(root, { lag, internals });
    this.app = new App({ adapter: this.adapter, configDir, internals });
    this.code = fs.readFileSync(path.join(build, 'main.js'), 'utf8');
    const manifest = JSON.parse(fs.readFileSync(path.join(build, 'manifest.json'), 'utf8')) as api.PluginManifest;
    const dir = `${this.app.vault.configDir}/plugins/${manifest.id}`;
    this.manifest = { ...manifest, dir };
    this.settingsFile = path.join(root, dir, 'data.json');
    fs.mkdirSync(path.join(root, dir), { recursive: true });
    this.settingsWatcher = new LaggingWatcher(root, lag, async (changed) => {
      if (changed === `${dir}/data.json`) await this.plugin?.onExternalSettingsChange?.();
    });
    this.settingsWatcher.watch(dir);
  }

  /** What the plugin's interface talks to, once it has started: a short cut past the clicking. */
  get owner(): Owner | undefined {
    return (this.plugin as { service?: Owner } | undefined)?.service;
  }

  /** Obsidian's order: plugins load, every file is announced as created, and then the layout is ready. */
  launch(): void {
    this.load();
    this.adapter.scan();
    this.app.workspace.finishLayout();
  }

  load(): void {
    const PluginClass = this.renderer.evaluate(this.code);
    this.app.plugins.plugins[this.manifest.id] = this.plugin = new PluginClass(this.app, this.manifest);
    this.plugin.load();
  }

  unload(): void {
    this.plugin?.unload();
    this.plugin = undefined;
    delete this.app.plugins.plugins[this.manifest.id];
  }

  /** Shows the plugin's settings, in a window of their own. */
  openSettings(): HTMLElement {
    const [tab] = [...this.app.settingTabs] as (api.PluginSettingTab & { display(): void })[];
    if (!tab) throw new Error('The plugin has added no settings tab.');
    focus(this.windows.settings);
    this.windows.settings.document.body.append(tab.containerEl);
    tab.display();
    return tab.containerEl;
  }

  async openEditor(filePath: string): Promise<TextFileView> {
    const file = this.app.vault.getFileByPath(filePath);
    if (!file) throw new Error(`"${filePath}" is not in the file list.`);
    const leaf = this.app.workspace.getLeaf('tab');
    await leaf.openFile(file);
    return leaf.view as unknown as TextFileView;
  }

  async openEmbeddedEditor(filePath: string): Promise<EmbeddedEditor> {
    const { vault, workspace, internals } = this.app;
    const text = new TextFileView(standsFor<api.Vault>(vault), internals);
    await text.onLoadFile(vault.getFileByPath(filePath) as api.TFile);
    this.plugin?.addChild(text);
    return new EmbeddedEditor(workspace, text, internals);
  }

  /** Notices every change that has been made so far, without the lag. */
  async catchUp(): Promise<void> {
    await this.adapter.stat('/');
    await systemHasReported();
    // A change whose lag ran out meanwhile is waiting for its turn in the adapter.
    await this.adapter.stat('/');
    await this.adapter.watcher.catchUp();
    await this.settingsWatcher.catchUp();
  }

  /** Resolves when the plugin has stopped, which Obsidian itself never waits for. */
  async stopped(): Promise<void> {
    await Reflect.get(this.app, Symbol.for('vault-gate.stopped'));
  }

  async quit(): Promise<void> {
    this.unload();
    for (const leaf of this.app.workspace.leaves) leaf.detach();
    await this.stopped();
    await this.adapter.stat('/');
    this.adapter.watcher.close();
    this.settingsWatcher.close();
    this.app.containerEl.remove();
    focus(this.windows.main);
  }
}
