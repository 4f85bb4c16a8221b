// The lines of a Tasks query, with continued lines joined and with presets and placeholders written out.
import { GateError, invalidArgument } from '../../base/errors';
import { LIMITS } from '../../base/limits';
import type { Entry } from '../../index/entry';
import { DATE_FIELDS } from '../../markdown/tasks/fields';
import type { TaskSettings } from '../../markdown/tasks/settings';
import { FILE_PARTS } from './properties';

const hiding = (...parts: string[]): string => parts.map((part) => `hide ${part}`).join('\n');

/** What the plugin's presets do until the owner changes them. */
const USUAL_PRESETS = {
  this_file: 'path includes {{query.file.path}}',
  this_folder: 'folder includes {{query.file.folder}}',
  this_folder_only: 'filter by function',
  this_root: 'root includes {{query.file.root}}',
  hide_date_fields: hiding(...DATE_FIELDS.map((name) => `${name} date`)),
  hide_non_date_fields: hiding('id', 'depends on', 'recurrence rule', 'on completion', 'priority'),
  hide_query_elements: hiding('backlinks', 'task count'),
  hide_everything: 'preset hide_date_fields\npreset hide_non_date_fields\npreset hide_query_elements',
};

/** `note` holds the query, and is what placeholders speak of. Comments are left out. */
export function statementsOf(source: string, settings: TaskSettings, note?: Entry): string[] {
  const presets = new Map(Object.entries(settings.options.presets ?? USUAL_PRESETS));
  const preset = (name: string): string => {
    const text = presets.get(name);
    if (text === undefined) throw invalidArgument(`The Tasks plugin has no preset ${JSON.stringify(name)}.`);
    return text;
  };
  const statements: string[] = [];
  let count = 0;

  function add(text: string): void {
    requireShort(text.length);
    for (const written of text.replace(/(?<!\\)\\\r?\n[ \t]*/g, '\0').split('\n')) {
      const line = written.trim().replace(/ ?\0/g, ' ').replace(/\\\\$/, '\\');
      if (line === '' || line.startsWith('#')) continue;
      if (++count > LIMITS.taskInstructions)
        throw new GateError('too_large', `A Tasks query holds at most ${LIMITS.taskInstructions} instructions.`);
      const named = /^preset +(.*)/i.exec(line)?.[1];
      const expanded = named === undefined ? withPlaceholders(line) : preset(named);
      if (expanded === line && named === undefined) statements.push(line);
      else add(expanded);
    }
  }

  function withPlaceholders(line: string): string {
    let length = line.length;
    return line.replace(/\{\{([^{}]*)\}\}/g, (whole, written: string) => {
      const name = written.trim();
      if (name.startsWith('!')) return '';
      const value = name.startsWith('preset.') ? preset(name.slice('preset.'.length)) : note && factOf(note, name);
      if (value === undefined) throw new GateError('unsupported', `The placeholder ${whole} is not supported here.`);
      requireShort((length += value.length));
      return value;
    });
  }

  add(source);
  return statements;
}

function requireShort(length: number): void {
  if (length > LIMITS.queryLength)
    throw new GateError('too_large', `A Tasks query holds at most ${LIMITS.queryLength} characters.`);
}

function factOf({ path, note }: Entry, name: string): string | undefined {
  const [, part, bare] = /^query\.file\.(path|folder|root|filename)(WithoutExtension)?$/.exec(name) ?? [];
  if (part) return FILE_PARTS[part as keyof typeof FILE_PARTS](bare ? path.replace(/\.md$/, '') : path);
  const property = /^query\.file\.property\((['"])([^'"]*)\1\)$/.exec(name)?.[2]?.toLowerCase();
  const value = Object.entries(note.properties).find(([key]) => key.toLowerCase() === property)?.[1];
  return typeof value === 'string' || typeof value === 'number' ? String(value) : undefined;
}

/** The instructions that a note's `TQ_` properties give to each query in it. */
export function noteDefaults({ note }: Entry): string {
  const lines = Object.entries(note.properties).flatMap(([key, value]) => {
    const shown = /^TQ_show_(\w+)$/i.exec(key)?.[1];
    if (shown && value !== null) return `${value ? 'show' : 'hide'} ${shown.replaceAll('_', ' ')}`;
    return /^TQ_extra_instructions$/i.test(key) && typeof value === 'string' ? value : [];
  });
  return lines.join('\n');
}
