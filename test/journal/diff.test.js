import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { applyPatch } from 'diff';
import fc from 'fast-check';
import { diffOf } from '../../src/journal/diff';
import { atOnce } from '../support/at-once';
import { tempFolder } from '../support/folders';

const diff = (before, after) =>
  atOnce(diffOf)({ kind: 'update', path: 'a', before: Buffer.from(before), after: Buffer.from(after) }).diff;
const line = fc.constantFrom('a\n', 'b\n', 'c\r\n', '\n', '-- d\n', '\\ e\n');
const lines = fc.array(line, { maxLength: 12 }).map((some) => some.join(''));
const ending = fc.constantFrom('', 'end');
const pair = fc
  .tuple(fc.array(fc.tuple(lines, lines, lines), { maxLength: 3 }), ending, ending)
  .map(([parts, ...endings]) => endings.map((end, side) => parts.map((part) => part[2] + part[side]).join('') + end));
const numbered = (word, count) => Array.from({ length: count }, (_, n) => `${word} ${n}\n`).join('');
const REWRITES = [
  [
    `${numbered('top', 9)}${numbered('old', 500)}${numbered('end', 9)}`,
    `${numbered('top', 9)}${numbered('new', 450)}${numbered('end', 9)}`,
  ],
  [`${numbered('old', 500)}end`, `${numbered('new', 500)}stop`],
  ['', numbered('new', 500)],
  [numbered('old', 500), ''],
];

test('a diff turns the old text into the new', () => {
  const applies = ([before, after]) =>
    expect(applyPatch(before, diff(before, after), { autoConvertLineEndings: false })).toBe(after);
  fc.assert(fc.property(pair, applies), { seed: 1, numRuns: 500, examples: REWRITES.map((texts) => [texts]) });
});

const hasPatch = spawnSync('patch', ['--version']).stdout?.includes('GNU');
(hasPatch ? test : test.skip)('GNU patch applies it with no fuzz and no offset (skipped without that program)', () => {
  const cwd = tempFolder();
  const pairs = [...fc.sample(pair, { seed: 2, numRuns: 200 }), ...REWRITES].filter(([a, b]) => a !== b);
  pairs.forEach(([before], n) => fs.writeFileSync(join(cwd, `f${n}`), before));
  const input = pairs.map((texts, n) => `--- f${n}\n+++ f${n}\n${diff(...texts)}`).join('');
  const { status, stdout } = spawnSync('patch', ['-F0', '--binary', '-p0'], { cwd, input, encoding: 'utf8' });
  expect([status, stdout.includes('Hunk')]).toEqual([0, false]);
  expect(pairs.map((_, n) => fs.readFileSync(join(cwd, `f${n}`), 'utf8'))).toEqual(pairs.map(([, after]) => after));
});
