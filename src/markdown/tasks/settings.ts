import * as z from 'zod';

export const TASKS_PLUGIN = 'obsidian-tasks-plugin';

/** What a status means, in the order in which the Tasks plugin sorts them. */
export const STATES = ['in_progress', 'todo', 'on_hold', 'done', 'cancelled', 'non_task'] as const;
export type State = (typeof STATES)[number];

export interface Status {
  /** The character in the box. */
  symbol: string;
  name: string;
  state: State;
  /** The symbol that a click leads to. */
  next: string;
  /** False for a symbol that the vault has no status for. */
  isKnown: boolean;
}

const CORE: Status[] = [
  { symbol: ' ', name: 'Todo', state: 'todo', next: 'x', isKnown: true },
  { symbol: 'x', name: 'Done', state: 'done', next: ' ', isKnown: true },
];
const CUSTOM: Status[] = [
  { symbol: '/', name: 'In Progress', state: 'in_progress', next: 'x', isKnown: true },
  { symbol: '-', name: 'Cancelled', state: 'cancelled', next: ' ', isKnown: true },
];

/** The plugin's `data.json`. A missing or mistyped value has the plugin's default. */
function storedSettings() {
  const text = z.string().catch('');
  const flag = (standard: boolean) => z.boolean().catch(standard);
  const status = z
    .object({ symbol: text, name: text, nextStatusSymbol: text, type: text })
    .transform(({ symbol, name, nextStatusSymbol, type }): Status => {
      const state = STATES.find((known) => known === type.toLowerCase()) ?? 'todo';
      return { symbol, name, state, next: nextStatusSymbol, isKnown: true };
    });
  return z.object({
    globalFilter: text,
    removeGlobalFilter: flag(false),
    globalQuery: text,
    presets: z.record(z.string(), text).optional().catch(undefined),
    taskFormat: z.enum(['tasksPluginEmoji', 'dataview']).catch('tasksPluginEmoji'),
    setCreatedDate: flag(false),
    setDoneDate: flag(true),
    setCancelledDate: flag(true),
    recurrenceOnNextLine: flag(false),
    removeScheduledDateOnRecurrence: flag(false),
    useFilenameAsScheduledDate: flag(false),
    filenameAsScheduledDateFormat: text,
    filenameAsDateFolders: z.array(text).catch([]),
    statusSettings: z
      .object({ coreStatuses: z.array(status).catch(CORE), customStatuses: z.array(status).catch(CUSTOM) })
      .catch({ coreStatuses: CORE, customStatuses: CUSTOM }),
  });
}

let schema: ReturnType<typeof storedSettings> | undefined;

/** How a vault treats its tasks: by the Tasks plugin's settings where it is installed, else as Obsidian does. */
export class TaskSettings {
  readonly hasPlugin: boolean;
  readonly options: z.output<ReturnType<typeof storedSettings>>;
  private readonly statuses = new Map<string, Status>();

  /** `stored` is the plugin's `data.json`, or undefined without the plugin. */
  constructor(stored: object | undefined) {
    this.hasPlugin = stored !== undefined;
    this.options = (schema ??= storedSettings()).parse({ ...stored });
    const { coreStatuses, customStatuses } = this.options.statusSettings;
    for (const status of this.hasPlugin ? [...coreStatuses, ...customStatuses] : CORE) {
      if (status.symbol !== '' && !this.statuses.has(status.symbol)) this.statuses.set(status.symbol, status);
    }
  }

  /** Where the plugin is not installed, its defaults. */
  withPlugin(): TaskSettings {
    return this.hasPlugin ? this : new TaskSettings({});
  }

  /** A symbol that has no status is still to do for the plugin, and done for Obsidian. */
  status(symbol: string): Status {
    const state = this.hasPlugin ? 'todo' : 'done';
    return this.statuses.get(symbol) ?? { symbol, name: 'Unknown', state, next: 'x', isKnown: false };
  }

  /** The symbol of the first status with this meaning. Without the plugin, the customary one. */
  symbolOf(state: State): string | undefined {
    const statuses = this.hasPlugin ? [...this.statuses.values()] : [...CORE, ...CUSTOM];
    return statuses.find((status) => status.state === state)?.symbol;
  }

  /** The symbol of a task's next occurrence: the first "to do" that clicks would reach, else the first "in progress". */
  symbolAfter(done: Status): string {
    const reached = [this.status(done.next)];
    while (reached.length < this.statuses.size) reached.push(this.status(reached.at(-1)?.next ?? ''));
    const first = (state: State) => reached.find((status) => status.state === state)?.symbol;
    return first('todo') || first('in_progress') || ' ';
  }
}

export function isOpen({ state }: Status): boolean {
  return state === 'todo' || state === 'in_progress' || state === 'on_hold';
}
