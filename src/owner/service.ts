import { callsOf, countRepeats } from '../audit/reports';
import { invalidArgument } from '../base/errors';
import { desktopBundle } from '../clients/bundle';
import { clientKey } from '../clients/setup';
import { Disk } from '../disk/disk';
import type { Gate } from '../gate/gate';
import { withHidden, withoutHidden, withTag } from '../settings/acl-edit';
import { editSettings } from '../settings/vault-edit';
import { AgentAdmin } from './agent-admin';
import type { Acl, Owner } from './api';
import { answerHeld, answerMovedGrant } from './held';
import { hiddenFiles } from './hidden-files';
import { abridged, pageOf } from './paging';
import { explainPath } from './preview/explain';
import type { Previews } from './preview/previews';
import { PluginRuntime, type ServiceOptions } from './runtime';

/** The owner's commands, and the way in for Obsidian's events. */
export class VaultService implements Owner {
  private readonly runtime: PluginRuntime;

  constructor(private readonly options: ServiceOptions) {
    this.runtime = new PluginRuntime(options);
  }

  /** Like `stop` and `reloadSettings`, it never rejects: a failure shows in the snapshot. */
  start(): Promise<void> {
    return this.runtime.start();
  }

  stop(): Promise<void> {
    return this.runtime.stop();
  }

  reloadSettings(): Promise<void> {
    return this.runtime.follow();
  }

  fileRenamed(from: string, to: string): void {
    this.runtime.renames.renamed(from, to);
    this.runtime.gate?.audit.recordOwner({ operation: 'rename', path: from, to });
    this.runtime.changed();
    this.fileChanged(from);
    this.fileChanged(to);
  }

  fileChanged(path: string): void {
    this.runtime.gate?.catalogue.stale(path);
  }

  snapshot: Owner['snapshot'] = () => this.runtime.snapshot();
  subscribe: Owner['subscribe'] = (listener) => this.runtime.notifier.subscribe(listener);

  updateSettings: Owner['updateSettings'] = (edit) =>
    this.changing(() => {
      const { file } = this.runtime;
      file.edit((stored) => editSettings(stored, edit));
      if (edit.port !== undefined) file.keepPort(edit.port);
    });
  retry: Owner['retry'] = () => this.start();
  useFreePort: Owner['useFreePort'] = () => this.updateSettings({ port: 0 });
  dismissAddressChange: Owner['dismissAddressChange'] = () => this.changing(() => this.runtime.file.forgetPortChange());
  restoreSettings: Owner['restoreSettings'] = () => this.changing(() => this.runtime.file.restore());
  startFromFile: Owner['startFromFile'] = () => this.changing(() => this.runtime.file.startFromFile());
  checkInstallation: Owner['checkInstallation'] = () => this.runtime.check();

  addAgent: Owner['addAgent'] = (edit) => this.changing(() => this.agents.add(edit));
  updateAgent: Owner['updateAgent'] = (id, edit) => this.changing(() => this.agents.update(id, edit));
  removeAgent: Owner['removeAgent'] = (id) => this.changing(() => this.agents.remove(id));
  issueToken: Owner['issueToken'] = (agent, days) => this.changing(() => this.agents.issue(agent, days));
  renewToken: Owner['renewToken'] = (tokenId, days) => this.changing(() => this.agents.renew(tokenId, days));
  revokeToken: Owner['revokeToken'] = (tokenId) => this.changing(() => this.gate.tokens.revoke(tokenId));
  desktopBundle: Owner['desktopBundle'] = async () => {
    const [url, name] = [this.runtime.address(), this.options.name];
    const base64 = Buffer.from(desktopBundle(url, name)).toString('base64');
    return { fileName: `${clientKey(url, name)}.mcpb`, base64 };
  };

  approvePairing: Owner['approvePairing'] = (id, target, days) =>
    this.changing(() => this.agents.pair(this.runtime.pairings, id, target, days));
  declinePairing: Owner['declinePairing'] = async (id) => void this.runtime.pairings.answer(id);

  folders: Owner['folders'] = async (subject, folder, page) => this.previews.folders(subject, folder, page);
  rights: Owner['rights'] = async (subject) => this.previews.rights(subject);
  preview: Owner['preview'] = async (subject) => this.previews.preview(subject);
  previewFolder: Owner['previewFolder'] = async (subject, folder, page) => this.previews.folder(subject, folder, page);
  explain: Owner['explain'] = async (subject, path) =>
    explainPath(this.gate, this.previews.rulesFor(subject).access, new Disk(this.options.root), path);
  exposedAttachments: Owner['exposedAttachments'] = async (subject) => this.previews.exposedAttachments(subject);

  hide: Owner['hide'] = (paths) => this.editAcl((acl) => withHidden(acl, paths));
  unhide: Owner['unhide'] = (path) =>
    this.editAcl((acl) => {
      const edited = withoutHidden(acl, path);
      if (!edited)
        throw invalidArgument(`"${path}" is not hidden by name. A folder above it or a pattern may hide it.`);
      return edited;
    });
  hideTag: Owner['hideTag'] = (tag) => this.editAcl((acl) => withTag(acl, tag, true));
  unhideTag: Owner['unhideTag'] = (tag) => this.editAcl((acl) => withTag(acl, tag, false));
  hiddenFiles: Owner['hiddenFiles'] = async () => hiddenFiles(this.gate);
  answerHeld: Owner['answerHeld'] = (noticeOrPath, { show }) =>
    this.changing(
      async () => void (await answerHeld({ gate: this.gate, file: this.runtime.file }, noticeOrPath, show)),
    );
  answerMovedGrant: Owner['answerMovedGrant'] = (folder, { to }) =>
    this.changing(() => answerMovedGrant({ gate: this.gate, file: this.runtime.file }, folder, to));

  activity: Owner['activity'] = async (query) => {
    const { agent, refusedOnly } = query ?? {};
    const calls = (await callsOf(await this.runtime.log())).filter(
      (call) => call.agent === (agent ?? call.agent) && !(refusedOnly && call.code === 'ok'),
    );
    return pageOf(countRepeats(calls), query);
  };
  notesSeen: Owner['notesSeen'] = async (query) => {
    await this.runtime.log();
    const { notes, ...report } = await this.gate.review.notesSeen(query);
    return { ...report, ...pageOf(notes, query) };
  };
  changes: Owner['changes'] = async (query) => {
    const changes = (await this.gate.review.changes()).filter(({ agent }) => agent === (query?.agent ?? agent));
    const { items, total } = pageOf(changes, query);
    return { items: items.map(abridged), total };
  };
  differences: Owner['differences'] = async (work, page) => {
    const { items, total } = pageOf(await this.gate.review.differences(work), page);
    const differences = [];
    for (const workOut of items) differences.push(await workOut());
    return { items: differences, total };
  };
  undo: Owner['undo'] = (change) => this.changing(() => this.gate.review.undo(change));
  changesSince: Owner['changesSince'] = async (...since) =>
    (await this.gate.review.changesSince(...since)).map(abridged);
  undoSince: Owner['undoSince'] = (...since) => this.changing(() => this.gate.review.undoSince(...since));
  draft: Owner['draft'] = async (agent) => (await this.gate.review.draft(agent)).map(abridged);
  netDifference: Owner['netDifference'] = async (item) => this.gate.review.netDifference(item);
  alsoReached: Owner['alsoReached'] = async (...answer) =>
    (await this.gate.review.alsoReached(...answer)).map(({ id }) => id);
  acceptProposals: Owner['acceptProposals'] = (ids) => this.changing(() => this.gate.review.accept(ids));
  rejectProposals: Owner['rejectProposals'] = (ids, reason) =>
    this.changing(() => this.gate.review.reject(ids, reason));
  dismissNotice: Owner['dismissNotice'] = (id) => this.changing(() => this.gate.review.dismissNotice(id));

  private get gate(): Gate {
    return this.runtime.opened().gate;
  }

  private get previews(): Previews {
    return this.runtime.opened().previews;
  }

  private get agents(): AgentAdmin {
    return new AgentAdmin(this.gate, this.runtime.file, () => this.runtime.address());
  }

  private editAcl(edit: (acl: Acl | undefined) => Acl): Promise<void> {
    return this.changing(() => this.runtime.file.edit((stored) => void (stored.acl = edit(stored.acl))));
  }

  /** Resolves once the server and the snapshot show what `command` did. */
  private async changing<Result>(command: () => Result | Promise<Result>): Promise<Result> {
    try {
      return await command();
    } finally {
      await this.runtime.follow();
    }
  }
}
