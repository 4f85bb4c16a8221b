import { type JSONPath, printParseErrorCode, visit } from 'jsonc-parser';
import type * as z from 'zod';
import { LIMITS } from '../base/limits';
import { type Settings, settingsSchema } from '../policy/schema';
import { damagedFile, faultOfIssue, SettingsFault, SettingsLost } from './faults';

const FAULTS_SHOWN = 5;

/** Strict: whatever is not understood is a `SettingsFault`, never a default. */
export function parseSettings(jsonText: string): Settings {
  const text = jsonText.replace(/^\uFEFF/, '');
  const lines = checkSyntax(text);
  const result = settingsSchema.safeParse(JSON.parse(text));
  if (result.success) return result.data;
  const faults = result.error.issues.flatMap(faultsOf).map(({ path, message }) => {
    const line = lines.get(keyName(path));
    return `${keyName(path) || 'the top level'}${line ? ` (line ${line})` : ''}: ${message}`;
  });
  const more = faults.length > FAULTS_SHOWN ? `; and ${faults.length - FAULTS_SHOWN} more` : '';
  throw faultOfIssue(
    result.error.issues[0] as z.core.$ZodIssue,
    detailOf(faults.slice(0, FAULTS_SHOWN).join('; ') + more),
  );
}

/** Refuses all but plain JSON, and a repeated key, whose first value would be dropped unseen. Gives each key's line. */
function checkSyntax(text: string): Map<string, number> {
  if (text.trim() === '') throw new SettingsLost('The settings file is empty.', detailOf('the file is empty'));
  if (text.includes('\0'))
    throw new SettingsFault(
      'The settings file is damaged, or not saved as UTF-8.',
      detailOf('the file holds NUL characters, so it is damaged or not saved as UTF-8'),
    );
  const lines = new Map<string, number>();
  const objects: Set<string>[] = [];
  const noteValue = (line: number, path: JSONPath) => {
    if (path.length > LIMITS.nesting) throw invalidSettings(`line ${line + 1} is nested too deeply`);
    lines.set(keyName(path), line + 1);
  };
  visit(
    text,
    {
      onObjectBegin(_offset, _length, line, _column, path) {
        noteValue(line, path());
        objects.push(new Set());
      },
      onObjectEnd: () => void objects.pop(),
      onArrayBegin: (_offset, _length, line, _column, path) => noteValue(line, path()),
      onLiteralValue: (_value, _offset, _length, line, _column, path) => noteValue(line, path()),
      onObjectProperty(key, _offset, _length, line, _column, path) {
        const place = `${keyName([...path(), key])} (line ${line + 1})`;
        if (objects.at(-1)?.has(key)) throw invalidSettings(`${place}: this key appears twice`);
        if (key === '__proto__') throw invalidSettings(`${place}: unknown key`);
        objects.at(-1)?.add(key);
      },
      onError(code, _offset, _length, line, column) {
        const cause = printParseErrorCode(code)
          .replace(/\B[A-Z]/g, ' $&')
          .toLowerCase();
        throw invalidSettings(`not valid JSON at line ${line + 1}, column ${column + 1}: ${cause}`);
      },
    },
    { disallowComments: true },
  );
  return lines;
}

function faultsOf(issue: z.core.$ZodIssue): { path: PropertyKey[]; message: string }[] {
  if (issue.code !== 'unrecognized_keys') return [issue];
  return issue.keys.map((key) => ({ path: [...issue.path, key], message: 'unknown key' }));
}

/** Such as `agents[0].acl.readPaths`. */
function keyName(path: readonly PropertyKey[]): string {
  return path
    .map((key, index) => (typeof key === 'number' ? `[${key}]` : `${index ? '.' : ''}${String(key)}`))
    .join('');
}

function invalidSettings(cause: string): SettingsFault {
  return damagedFile(detailOf(cause));
}

function detailOf(cause: string): string {
  return `The settings cannot be used: ${cause}.`;
}
