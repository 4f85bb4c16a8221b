import { GateError } from '../../base/errors';
import { Pacer } from '../../base/pace';
import { nameOf, normalizePath } from '../../base/paths';
import type { Gate } from '../../gate/gate';
import type { Access } from '../../policy/access';
import { vaultPolicy } from '../../policy/vault-policy';
import { addAgent, editAgent, findAgent, freeAgentId, levelsOf } from '../../settings/agents';
import { parseSettings } from '../../settings/parse';
import type { SettingsFile } from '../../settings/settings-file';
import type { Stored, StoredAgent } from '../../settings/stored';
import type {
  ExposedAttachment,
  FolderNode,
  Page,
  PageRequest,
  Preview,
  PreviewNode,
  Rights,
  Subject,
  Warning,
} from '../api';
import { pageOf } from '../paging';
import { rightsOf } from './rights';
import { exposedAttachments } from './attachments';
import { Survey } from './survey';
import { buildTree, type Folder, type Tree } from './tree';
import { dropBoxWarning, patternWarnings, skippedWarnings } from './warnings';

const KEPT_ANSWERS = 64;

interface Rules {
  /** Equal for two subjects with the same rights. */
  key: string;
  access: Access;
  stored: Stored;
  agent?: StoredAgent;
}

/** The vault as an agent would see it. Each answer is worked out once for a state of the index. */
export class Previews {
  private readonly answers = new Map<string, Promise<unknown>>();

  constructor(
    private readonly gate: Gate,
    private readonly file: SettingsFile,
  ) {
    gate.onChange((what) => (what === 'index' || what === 'hiding') && this.answers.clear());
  }

  async folders(subject: Subject, folder: string, request?: PageRequest): Promise<Page<FolderNode>> {
    const rules = this.rulesFor(subject);
    const survey = await this.survey(rules);
    const levels = levelsOf(rules.agent as StoredAgent);
    const page = pageOf(folderIn(await this.tree(), folder).folders, request);
    const pacer = new Pacer();
    const items: FolderNode[] = [];
    for (const { path, folders, total } of page.items) {
      items.push({
        path,
        name: nameOf(path),
        hasFolders: folders.length > 0,
        files: total,
        level: levels.at(path),
        isOwn: levels.named.includes(path),
        reach: survey.reachIn(path),
      });
      if (pacer.due()) await pacer.pause();
    }
    return { items, total: page.total };
  }

  async rights(subject: Subject): Promise<Rights> {
    const rules = this.rulesFor(subject);
    return rightsOf(rules.agent as StoredAgent, rules.access, await this.survey(rules), await this.tree());
  }

  async preview(subject: Subject): Promise<Preview> {
    const rules = this.rulesFor(subject);
    const survey = await this.survey(rules);
    const warnings: Warning[] = [];
    for (const [whose, acl] of [
      ["the agent's", rules.agent?.acl],
      ["the vault's", rules.stored.acl],
    ] as const) {
      const tree = await this.tree();
      const key = JSON.stringify([whose, acl]);
      warnings.push(...(await this.once(key, () => patternWarnings(whose, acl ?? {}, tree))));
    }
    warnings.push(...dropBoxWarning(survey.dropBox), ...skippedWarnings(this.gate.catalogue.skipped(), rules.access));
    return { counts: survey.countsIn(''), warnings };
  }

  async folder(subject: Subject, path: string, request?: PageRequest): Promise<Page<PreviewNode>> {
    const survey = await this.survey(this.rulesFor(subject));
    const { folders, files } = folderIn(await this.tree(), path);
    const { items, total } = pageOf([...folders, ...files], request);
    return { items: items.map((item) => survey.nodeOf(item)), total };
  }

  async exposedAttachments(subject?: Subject): Promise<ExposedAttachment[]> {
    const { access } = this.rulesFor();
    const [vault, shown] = [await this.gate.reader(), await this.gate.reader(access)];
    const exposed = await this.once(`attachments ${access.viewKey}`, () => exposedAttachments(vault, shown));
    const view = await this.gate.reader(this.rulesFor(subject).access);
    return exposed.filter(({ path }) => view.get(path));
  }

  /** The settings as they would be with the subject saved. Without a subject, the rights are the vault's own. */
  rulesFor(subject?: Subject): Rules {
    const stored = this.file.stored();
    let agent: StoredAgent | undefined;
    if (subject) {
      agent =
        subject.agent === undefined ? addAgent(stored, freeAgentId(stored, 'new')) : findAgent(stored, subject.agent);
      editAgent(agent, { ...subject.edit, name: undefined });
    }
    const text = JSON.stringify({ acl: stored.acl, agents: agent && [agent], auth: { required: false } });
    const access = vaultPolicy(parseSettings(text)).access(agent?.id);
    if (!access) throw new GateError('internal', 'These settings give the agent no rights to show.');
    return { key: text, access, stored, agent };
  }

  private async tree(): Promise<Tree> {
    const { catalogue } = this.gate;
    await catalogue.current();
    return this.once('tree', () => buildTree(catalogue.folders(), [...catalogue.files()]));
  }

  private async survey({ key, access }: Rules): Promise<Survey> {
    const reader = await this.gate.reader(access);
    return this.once(key, async () => Survey.take(await this.tree(), access, reader));
  }

  private once<Answer>(key: string, work: () => Promise<Answer>): Promise<Answer> {
    const answer = (this.answers.get(key) as Promise<Answer> | undefined) ?? work();
    this.answers.delete(key);
    this.answers.set(key, answer);
    const [oldest] = this.answers.keys();
    if (oldest !== undefined && this.answers.size > KEPT_ANSWERS) this.answers.delete(oldest);
    return answer;
  }
}

/** A folder that has just gone is empty, as the tree on screen may be a moment behind. */
function folderIn(tree: Tree, path: string): Folder {
  return tree.get(normalizePath(path)) ?? { path, folders: [], files: [], total: 0 };
}
