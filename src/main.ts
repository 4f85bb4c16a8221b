import { join } from 'node:path';
import { FileSystemAdapter, Notice, Plugin } from 'obsidian';
import { forwardFileEvents } from './obsidian/files';
import { obsidianHost } from './obsidian/host';
import { afterLastStop, recordStop } from './obsidian/lifetime';
import { obsidianProbe } from './obsidian/probe';
import { registerUi } from './obsidian/ui/register';
import { VaultService } from './owner/service';

export default class VaultGatePlugin extends Plugin {
  private service?: VaultService;

  /** Only registers. The settings, the vault and the port wait until the layout is ready. */
  override onload(): void {
    const { vault, workspace } = this.app;
    if (!(vault.adapter instanceof FileSystemAdapter)) {
      new Notice('Vault Gate serves only vaults that are folders on this computer.');
      return;
    }
    const lifetime = new AbortController();
    const root = vault.adapter.getBasePath();
    const service = new VaultService({
      root,
      name: vault.getName(),
      settingsFile: join(root, this.manifest.dir ?? join(vault.configDir, 'plugins', this.manifest.id), 'data.json'),
      host: obsidianHost(this.app, vault.adapter, lifetime.signal),
      probe: obsidianProbe(this.app, vault.adapter, lifetime.signal),
      onEvent: (event) => workspace.trigger(event.type, event),
    });
    this.register(() => {
      lifetime.abort();
      this.service = undefined;
      recordStop(this.app, service.stop());
    });
    registerUi(this, service);
    workspace.onLayoutReady(() => void this.start(service, lifetime.signal));
  }

  override async onExternalSettingsChange(): Promise<void> {
    await this.service?.reloadSettings();
  }

  private async start(service: VaultService, lifetime: AbortSignal): Promise<void> {
    await afterLastStop(this.app);
    if (lifetime.aborted) return;
    this.service = service;
    // Before the layout is ready, Obsidian raises `create` for every file in the vault.
    await forwardFileEvents(this, service);
    if (!lifetime.aborted) await service.start();
  }
}
