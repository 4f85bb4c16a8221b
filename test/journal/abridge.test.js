import fc from 'fast-check';
import { abridge as abridgeInSteps, applyExactly, wholeVersions } from '../../src/journal/abridge';
import { atOnce } from '../support/at-once';

const abridge = atOnce(abridgeInSteps);
import { inverse } from '../../src/journal/steps';

const recorded = (before, after) =>
  abridge({ kind: 'update', path: 'a.md', before: Buffer.from(before), after: Buffer.from(after) });
const numbered = Array.from({ length: 3000 }, (_, n) => `line ${n} of the café\n`).join('');
const NOTES = [
  numbered,
  'same\n'.repeat(12_000),
  'é'.repeat(30_000),
  `---\n${'key: value\n'.repeat(600)}---\n${numbered}`,
];
const edit = fc.tuple(fc.nat(1000), fc.nat(30), fc.constantFrom('', 'x', 'new\nlines\n', 'same\n'));
const edited = (text, edits) =>
  edits.reduce((so, [where, length, put]) => {
    const at = Math.floor((so.length * where) / 1000);
    return so.slice(0, at) + put + so.slice(at + length);
  }, text);

test('an abridged update is made and taken back exactly, and only on the very bytes', () => {
  const property = fc.property(fc.constantFrom(...NOTES), fc.array(edit, { maxLength: 4 }), (before, edits) => {
    const after = edited(before, edits);
    const step = recorded(before, after);
    expect(applyExactly(step, Buffer.from(before)).toString() === after).toBe(true);
    expect(applyExactly(inverse(step), Buffer.from(after)).toString() === before).toBe(true);
    expect(applyExactly(step, Buffer.from(`${before}!`))).toBeUndefined();
    expect(step.before.toString()).not.toContain('\uFFFD');
    if (before === numbered) expect(step.before.length).toBeLessThan(5000 + edits.length * 8000);
  });
  fc.assert(property, { numRuns: 150 });
});

test.each([
  ['far above', (text) => text.replace('line 5 ', 'owner\n'.repeat(900))],
  ['just above', (text) => text.replace('line 1498 ', 'owner\n'.repeat(900))],
  ['on both sides', (text) => text.replace('line 1490 ', '').replace('line 1510 ', 'owner ')],
  ['at the end', (text) => `${text}owner\n`],
])('after an edit %s, the whole versions still differ by the change alone', (_where, owner) => {
  const after = numbered.replace('line 1500 ', 'agent ');
  const versions = wholeVersions(inverse(recorded(numbered, after)), Buffer.from(owner(after)));
  expect(versions.exact).toBe(false);
  expect(versions.after.toString() === versions.before.toString().replace('agent ', 'line 1500 ')).toBe(true);
  expect(versions.before.toString()).toContain('line 700 of the café\nline 701');
});

test('a change whose place is gone has no whole versions', () => {
  const step = recorded(numbered, numbered.replace('line 1500 ', 'agent '));
  expect(wholeVersions(inverse(step), Buffer.from('other\n'.repeat(9000)))).toBeUndefined();
});
