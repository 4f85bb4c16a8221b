import { GateError, invalidArgument, notFound, RetryCall } from '../base/errors';
import { LIMITS } from '../base/limits';
import { firstPassing } from '../base/lists';
import { Pacer, runPaced } from '../base/pace';
import { extensionOf, shownName } from '../base/paths';
import type { Entry } from '../index/entry';
import type { OpenFile } from '../index/open-file';
import { asBlocks, livePartsOf, type LivePart } from '../markdown/live-parts';
import type { Span } from '../markdown/note';
import { parseBase, planOf, viewNames, type Base } from '../query/bases/base-file';
import { renderView } from '../query/bases/markdown';
import { Budget } from '../query/budget';
import type { DataviewEnvironment } from '../query/dataview/context';
import { renderAnswer } from '../query/dataview/markdown';
import { runDataview, runInline } from '../query/dataview/run';
import { spellLink } from '../query/link-text';
import { oneLine, tableCell, withRemarks, type Rendering } from '../query/markdown';
import { renderTasks } from '../query/tasks/block';
import type { View } from '../view/view';
import { basesEnvironment, dataviewEnvironment } from './query-environment';

/** Gives Markdown, or throws a `GateError` that says why the part is left as it is. */
type Job = (budget: Budget) => Promise<Rendering | string>;

const renderers = new WeakMap<View, Renderer>();

/** Shows notes as their owner sees them, with what the caller may see. One serves one call, and holds its limits. */
export class Renderer {
  private readonly parts = new Map<Entry['note'], LivePart[]>();
  private readonly pacer = new Pacer();
  private stopped = false;
  private readonly left: Record<'blocks' | 'expressions' | 'work' | 'characters', number> = {
    blocks: LIMITS.renderedBlocks,
    expressions: LIMITS.renderedExpressions,
    work: LIMITS.renderedWork,
    characters: LIMITS.embedCharacters,
  };

  private constructor(
    private readonly view: View,
    private readonly dataview: DataviewEnvironment,
    private readonly fileCount: number,
  ) {}

  static async for(view: View): Promise<Renderer> {
    let renderer = renderers.get(view);
    if (!renderer) {
      const dataview = await dataviewEnvironment(view);
      renderers.set(view, (renderer = new Renderer(view, dataview, dataview.reader.files().length)));
    }
    return renderer;
  }

  /** `span` of a file's `text`, with the answers to the queries that lie wholly within it. */
  async render({ entry }: OpenFile, text: string, span: Span): Promise<string[]> {
    const { note, path } = entry;
    if (extensionOf(path) === 'base' && span.end - span.start === text.length)
      return [await this.renderBase(entry, text)];
    if (text !== entry.text) {
      const what = `a whole .base file, or a note or canvas of up to ${LIMITS.noteBytes} bytes`;
      throw invalidArgument(`render goes with ${what}. Leave it out for ${JSON.stringify(path)}.`);
    }
    const parts = this.parts.get(note) ?? (await runPaced(livePartsOf(text, note)));
    this.parts.set(note, parts);
    const rendered: string[] = [];
    let at = span.start;
    const within = parts.slice(
      firstPassing(parts, ({ start }) => start >= span.start),
      firstPassing(parts, ({ start }) => start >= span.end),
    );
    for (const part of within) {
      const job = part.start >= at && part.end <= span.end && this.jobFor(part, entry);
      if (!job) continue;
      const result = await this.run(job, part.type === 'code' ? 'expressions' : 'blocks');
      rendered.push(text.slice(at, part.start), inPlace(result, part, text));
      at = part.end;
      if (this.stopped) break;
    }
    return [...rendered, text.slice(at, span.end)];
  }

  /** Every view of a `.base` file, each under its name. */
  private async renderBase(entry: Entry, yaml: string): Promise<string> {
    const base = parseBase(yaml, entry.path);
    const names = viewNames(base);
    const sections: string[] = [];
    for (const name of names.length > 0 ? names : [undefined]) {
      const result = await this.run((budget) => this.baseView(base, name, entry, budget), 'blocks');
      sections.push(`## ${oneLine(name ?? 'Table')}\n\n${result instanceof GateError ? reasonOf(result) : result}\n`);
    }
    return sections.join('\n');
  }

  private jobFor(part: LivePart, note: Entry): Job | undefined {
    if (part.type === 'code') return this.inlineJob(part.source, note);
    if (part.type === 'block') return this.blockJob(part.language, part.source, note);
    return (budget) => {
      const file = this.dataview.reader.resolve(part.target, note.path);
      if (!file) throw notFound(part.target);
      return this.baseView(parseBase(this.view.open(file.path).requireText(), file.path), part.view, note, budget);
    };
  }

  private blockJob(language: string, source: string, note: Entry): Job | undefined {
    switch (language) {
      case 'dataview':
        return async (budget) => renderAnswer(await runDataview(source, { ...this.dataview, budget }, note));
      case 'base':
        return (budget) => this.baseView(parseBase(source, note.path), undefined, note, budget);
      case 'tasks':
        return (budget) => {
          const [files, settings] = [this.dataview.reader.files(), this.view.taskSettings().withPlugin()];
          return renderTasks(source, note, { files, settings, now: this.view.now(), budget });
        };
      case 'query':
        return () => renderSearch(this.view, source);
      case this.dataview.settings.dataviewJsKeyword.toLowerCase() || 'dataviewjs':
        return refuseJavaScript;
      default:
        return undefined;
    }
  }

  /** Code such as `==a==` or `=> b` begins like an expression, but is never meant as one. */
  private inlineJob(code: string, note: Entry): Job | undefined {
    const { inlineQueryPrefix, inlineJsQueryPrefix, enableInlineDataview } = this.dataview.settings;
    const after = (prefix: string) =>
      prefix !== '' && code.startsWith(prefix) ? code.slice(prefix.length).trim() : '';
    if (!enableInlineDataview) return undefined;
    if (after(inlineJsQueryPrefix)) return refuseJavaScript;
    const source = after(inlineQueryPrefix);
    return /^[^=>]/.test(source) ? (budget) => runInline(source, { ...this.dataview, budget }, note) : undefined;
  }

  private async baseView(base: Base, name: string | undefined, self: Entry, budget: Budget): Promise<Rendering> {
    return renderView(planOf(base, name), { ...(await basesEnvironment(this.view)), budget }, self);
  }

  private async run(job: Job, kind: 'blocks' | 'expressions'): Promise<string | GateError> {
    const { left } = this;
    if (this.pacer.due()) await this.pacer.pause();
    this.stopped ||= --left[kind] < 0 || left.work <= 0 || left.characters <= 0;
    if (this.stopped) return TOO_MUCH;
    const budget = new Budget(this.fileCount);
    try {
      const result = await job(budget);
      const { markdown, shown } = typeof result === 'string' ? { markdown: result, shown: [] } : result;
      for (const path of shown) this.view.shown(path);
      left.characters -= markdown.length;
      return markdown;
    } catch (error) {
      if (error instanceof GateError && !(error instanceof RetryCall)) return error;
      throw error;
    } finally {
      left.work -= budget.shareSpent;
    }
  }
}

const TOO_MUCH = new GateError(
  'too_large',
  'This and all that follows is more than one read renders. Read a smaller part.',
);

function refuseJavaScript(): never {
  throw new GateError('unsupported', 'JavaScript (dataviewjs) is never run.');
}

function reasonOf({ message }: GateError): string {
  return `(Not rendered: ${oneLine(message)})`;
}

/** What stands in the place of `part`: its answer, or else the part itself and the reason. */
function inPlace(result: string | GateError, part: LivePart, text: string): string {
  const written = text.slice(part.start, part.end);
  const inline = part.inTable ? tableCell : oneLine;
  if (typeof result === 'string') return part.type === 'code' ? inline(result) : asBlocks(text, part, result);
  if (part.type !== 'block') return `${written} ${inline(reasonOf(result))}`;
  return written + asBlocks(text, part, reasonOf(result), true);
}

async function renderSearch(view: View, source: string): Promise<Rendering> {
  const results = await view.search(source.trim(), '', { exact: true });
  if (results.areNear) return { markdown: withRemarks('', 0, 0), shown: [] };
  const matches = await results.matches(0, LIMITS.renderedRows);
  const lines = matches.map(
    ({ path, text }) => `- ${spellLink(path, undefined, shownName(path))}${text && `: ${oneLine(text)}`}`,
  );
  return {
    markdown: withRemarks(lines.join('\n'), lines.length, results.total),
    shown: matches.map(({ path }) => path),
  };
}
