import { GateError, notFound } from '../base/errors';
import type { HostApp } from '../base/host';
import { runPaced } from '../base/pace';
import { extensionOf, normalizePath, stemOf } from '../base/paths';
import type { VaultConfig } from '../disk/config';
import type { Absent, OpenFile } from '../index/open-file';
import { bodyStartOf } from '../markdown/frontmatter';
import { parseNote } from '../markdown/parse';
import { carriesTag } from '../markdown/hidden-tags';
import { fillPlainCommands, fillTemplate, startWith, type TemplateValues } from '../markdown/template';
import type { Call } from '../policy/call';
import type { Version } from './code-check';
import { textSetting } from './conventions';
import { PERIOD_NAMES, type PeriodicNote, periodicNoteAt, periodSettings, type PeriodSettings } from './periodic-notes';
import { TEMPLATER, templaterTemplate } from './templater';
import type { Transaction } from './transaction';

export interface TemplateParts {
  config: VaultConfig;
  now: () => number;
  app?: HostApp;
}

/** The text that a new note starts with, and what the reply says of it. */
export interface Start {
  text: string;
  /** The path of the template. */
  template?: string;
  notice?: string;
}

/** A template that the owner's own note would get. */
interface OwnTemplate {
  /** As the settings name it. */
  path: string;
  /** Absent when it is missing or hidden. */
  file?: OpenFile;
  byTemplater: boolean;
  /** The period that the new note stands for, if any. */
  periodic?: PeriodicNote;
}

const UNREADABLE = "The owner's new notes here start from a template that is missing, or that you may not read";
const PLAIN_TITLE = /^[\p{L}\p{M}\p{N} _-]*$/u;

/** The templates of the notes that one change creates. */
export class Templates {
  /** The notes that the caller named by their period. */
  readonly periodic = new Map<string, PeriodicNote>();
  /** By the new note's path. Their code is the owner's. */
  readonly used = new Map<string, Version[]>();
  private periods?: PeriodSettings[];

  constructor(
    private readonly call: Call,
    private readonly transaction: Transaction,
    private readonly parts: TemplateParts,
  ) {}

  /** The template that the caller names, or with no name the owner's own for that place. An empty name stands for none. */
  async start(path: string, name?: string): Promise<Start> {
    if (name === '') return { text: '' };
    const start: Start = { text: '' };
    if (name !== undefined)
      start.text = this.use(path, this.named(name), this.variables(path, this.periodic.get(path)));
    for (const { file, byTemplater, periodic } of name === undefined ? await this.ownIfKnown(path, start) : []) {
      if (!file) start.notice = `${UNREADABLE}, so this one has none.`;
      else if (!byTemplater && !this.periodic.has(path))
        start.notice = `Name such a note @${periodic?.settings.period}/DATE to start it from the owner's template.`;
      else {
        const own = this.use(path, file, byTemplater ? undefined : this.variables(path, periodic));
        start.text = await runPaced(startWith(start.text, own));
        start.template = file.path;
      }
    }
    if (!start.text.includes('<%') || !this.fillsCommands()) return start;
    const cause = this.parts.app ? 'Templater is not set to run on new notes' : 'Templater runs only in Obsidian';
    const left = `Some of the template's <% %> commands are left as written, as ${cause}.`;
    return { ...start, notice: [start.notice, left].filter(Boolean).join(' ') };
  }

  /**
   * Refuses a new note that might lack a hidden tag which the owner's own would get from its template: the owner would
   * write into it, and trust that it is hidden. Only the rules and what the caller can read decide.
   */
  async requireHiddenTags(path: string, content: () => string | Buffer, only?: 'periodic'): Promise<void> {
    const { access, settings } = this.call;
    const hidden = [...access.hideTags, ...settings.agents.flatMap(({ acl }) => acl?.hideTags ?? [])];
    if (hidden.length === 0) return;
    for (const { file, periodic, path: template } of await this.own(path)) {
      if (!periodic && (only || this.isGeneralAndOutOfReach(template))) continue;
      if (!file) {
        const remedy = 'Ask the owner to start the note, or to let you read the template';
        throw new GateError('acl_denied', `${UNREADABLE}, and it may hold a hidden tag. ${remedy}.`);
      }
      if (file.entry.text.includes('tp.file.include') && !this.parts.app?.templaterRunsOnNewNotes()) {
        const cause = "The owner's template for this note includes another, which may hold a hidden tag";
        throw new GateError('acl_denied', `${cause}, and Templater is not running. Ask the owner to start the note.`);
      }
      const tags = hidden.filter((tag) => carriesTag(file.entry.text, file.entry.note, [tag]));
      const text = tags.length > 0 ? content().toString() : '';
      if (tags.some((tag) => !carriesTag(text, parseNote(text), [tag]))) {
        const remedy = periodic ? `Append to @${periodic.settings.period}/DATE` : 'Leave template out';
        throw new GateError('acl_denied', `A new note here must keep the tags of the owner's template. ${remedy}.`);
      }
    }
  }

  /**
   * A template that a note in the root gets too marks no place as private. Refusing for its sake would keep an agent
   * that has one folder from making any note.
   */
  private isGeneralAndOutOfReach(template: string): boolean {
    const general = templaterTemplate(this.parts.config, 'Untitled.md');
    const isGeneral = general !== undefined && asNotePath(general) === template;
    return isGeneral && !this.transaction.access.allows('read', template);
  }

  /** Damaged settings cost a note its template, but keep it from being made only when it is named by its period. */
  private ownIfKnown(path: string, start: Start): Promise<OwnTemplate[]> {
    return this.own(path).catch((error: unknown) => {
      if (!(error instanceof GateError) || this.periodic.has(path)) throw error;
      start.notice = `The note has no template. ${error.message}`;
      return [];
    });
  }

  private async own(path: string): Promise<OwnTemplate[]> {
    if (extensionOf(path) !== 'md') return [];
    const { config, app } = this.parts;
    const ofFolder = app?.templaterRunsOnNewNotes() === false ? undefined : templaterTemplate(config, path);
    const periodic = this.periodic.get(path) ?? (await this.periodicAt(path, ofFolder !== undefined));
    const ofPeriod = periodic?.settings.template;
    const templates = ofPeriod === undefined ? [] : [{ ...(await this.find(ofPeriod)), byTemplater: false, periodic }];
    // Templater gives its template only to a new note that has no text below its properties.
    const text = templates[0]?.file?.entry.text ?? '';
    if (ofFolder === undefined || bodyStartOf(text) < text.length) return templates;
    return [...templates, { ...(await this.find(ofFolder)), byTemplater: true, periodic }];
  }

  private async periodicAt(path: string, evenWithoutTemplate: boolean): Promise<PeriodicNote | undefined> {
    const { config, app } = this.parts;
    for (const settings of (this.periods ??= PERIOD_NAMES.map((period) => periodSettings(config, period)))) {
      if (!evenWithoutTemplate && settings.template === undefined) continue;
      const note = await periodicNoteAt(path, settings, app !== undefined);
      if (note) return note;
    }
    return undefined;
  }

  /** Settings name a template by its path or, as a link would, by its name. */
  private async find(name: string): Promise<Pick<OwnTemplate, 'path' | 'file'>> {
    const path = asNotePath(name);
    let found = this.transaction.find(path);
    if (!('opened' in found) && !path.includes('/'))
      found = this.transaction.find((await this.transaction.index()).resolve(path, '')?.path ?? path);
    return { path, file: 'opened' in found ? found.opened : undefined };
  }

  /** Looks in the vault's template folders first, then takes the name as a path of its own. */
  private named(name: string): OpenFile {
    const path = asNotePath(name);
    const paths = [...templateFolders(this.parts.config).map((folder) => `${folder}/${path}`), path];
    const found = paths.map((candidate) => this.transaction.find(normalizePath(candidate)));
    const template = found.find((candidate) => 'opened' in candidate)?.opened;
    if (template) return template;
    throw notFound(name, found.find((absent): absent is Absent => 'denial' in absent && !!absent.denial)?.denial);
  }

  /**
   * A template's text, filled in for the note at `path`. What was code in it stays the owner's once it is filled in,
   * unless the caller chose a title that could spell code.
   */
  private use(path: string, template: OpenFile, variables?: TemplateValues): string {
    const [title, now, periodic] = [stemOf(path), this.parts.now(), this.periodic.get(path)];
    const fill = (written: string): string => {
      const text = variables ? fillTemplate(written, variables) : written;
      if (!text.includes('<%') || !this.fillsCommands()) return text;
      return fillPlainCommands(text, { title, date: now, now, calendar: periodic?.calendar });
    };
    const isInert = periodic !== undefined || PLAIN_TITLE.test(title);
    const version = { path: template.path, bytes: template.bytes, fill: isInert ? fill : undefined };
    this.used.set(path, [...(this.used.get(path) ?? []), version]);
    return fill(template.requireText());
  }

  /** Periodic Notes and Calendar write a plain `{{date}}` in the format of the note's name. */
  private variables(path: string, periodic: PeriodicNote | undefined): TemplateValues {
    const { dateFormat, timeFormat } = this.parts.config.settings('templates.json');
    const now = this.parts.now();
    return {
      title: stemOf(path),
      date: periodic?.date ?? now,
      now,
      dateFormat: periodic?.settings.isByPlugin ? periodic.settings.format : textSetting(dateFormat),
      timeFormat: textSetting(timeFormat),
      calendar: periodic?.calendar,
    };
  }

  /** Where Templater is on but will not see the new note, the commands that need no running are filled in for it. */
  private fillsCommands(): boolean {
    const { app, config } = this.parts;
    return !app?.templaterRunsOnNewNotes() && config.plugins.enabled(TEMPLATER) !== undefined;
  }
}

/** The folder of Obsidian's Templates, then Templater's. */
export function templateFolders(config: VaultConfig): string[] {
  const folders = [config.settings('templates.json').folder, config.plugins.enabled(TEMPLATER)?.templates_folder];
  return [...new Set(folders.map((folder) => normalizePath(textSetting(folder) ?? '')))].filter(Boolean);
}

function asNotePath(name: string): string {
  const path = normalizePath(name);
  return extensionOf(path) === 'md' ? path : `${path}.md`;
}
