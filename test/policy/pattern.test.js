import fc from 'fast-check';
import { GateError } from '../../src/base/errors';
import { foldCase, isWithin, normalizePath } from '../../src/base/paths';
import { parseEntry, Pattern } from '../../src/policy/pattern';
import { literalPath, literalPattern, renamePattern } from '../../src/policy/pattern-edit';

const matches = (entry, path) => parseEntry(entry).matches(normalizePath(path));
const renameEntry = (entry, from, to) => {
  const { text, sense } = parseEntry(entry);
  return renamePattern(text, sense, from, to).map((pattern) => (sense === 'deny' ? `!${pattern}` : pattern));
};
const textOf = (units, maxLength) => fc.string({ unit: fc.constantFrom(...units), minLength: 1, maxLength });
const pathOf = (name) => fc.array(name, { minLength: 1, maxLength: 4 }).map((names) => names.join('/'));
const oddName = textOf([...'aAß*?{},!()[]|+@"$^- \n🧭=', '**'], 4);

test.each([
  ...['Private', 'Private/', '/Private', 'Private\\', 'Private/**', './Private'].map((entry) => [
    entry,
    ['Private', 'Private/a.md', 'Private\\x\\a.md'],
    ['Private2/a.md', 'private/a.md', 'x/Private/a.md'],
  ]),
  ['!Private', ['PRIVATE/a.md', 'private'], ['x/Private/a.md', 'Privateer.md']],
  ['/', ['a', 'a/b'], []],
  ['Notes/*', ['Notes/a.md', 'Notes/a\nb.md'], ['Notes/sub/a.md', 'Notes']],
  ['!Notes/*', ['notes/a.md', 'Notes/sub/a.md'], ['a.md']],
  ['Notes/*/', ['Notes/sub/a.md', 'Notes/a/b/c.md'], ['Notes/a.md']],
  ['Notes/*/**', ['Notes/sub/a.md'], ['Notes/a.md']],
  ['*.pdf', ['a.pdf', 'a.pdf/b.md'], ['x/a.pdf', 'a.PDF', 'axpdf']],
  ['!*.pdf', ['a.pdf', 'x/y/a.PDF', 'x\n/\n.pdf'], ['a.pdf.md']],
  ['!/*.pdf', ['a.pdf'], ['x/a.pdf']],
  ['!Secret*/', ['x/Secrets/a.md'], ['x/a.md']],
  ['**/Log', ['Log', 'a/b/Log/c.md'], ['a/Logs']],
  ['a/**/b', ['a/b', 'a/x/y/b'], ['a/xb', 'b']],
  ['Notes/**.md', ['Notes/a.md', 'Notes/x/y/a.md'], ['Notes/a.pdf', 'a.md']],
  ['?.md', ['a.md', '🧭.md', '\n.md'], ['ab.md', 'x/a.md']],
  ['{a,b/{c,d}}/x', ['a/x', 'b/d/x', '{a,b/{c,d}}/x'], ['b/x', 'c/x']],
  ['{a,b}/*.md', ['b/n.md', '{a,b}/n.md'], ['c/n.md']],
  ['!{Diary,Health}', ['diary/a', 'x/Health/a'], ['x/a']],
  ['!{drafts}', ['{drafts}/a'], ['drafts/a', 'x/{drafts}']],
  ['!Work (old)/*.md', ['work (OLD)/a.md'], ['Work old/a.md']],
  ['![2031] T*', ['[2031] Tax/a'], ['2 Tax/a']],
  ['{1..3}*', ['{1..3}x'], ['2x']],
  ['Top*', ['Top*/a.md', 'Tops'], ['Tops/a.md']],
  ['!Cafe\u0301', ['CAFÉ/a', 'Cafe\u0301/a'], ['Cafe/a']],
  ['!Stra?e', ['STRAẞE', 'straße'], ['strae']],
  ['!Straße*', ['x/STRASSE 1'], ['strase']],
  ['!*/Straße', ['x/STRASSE'], ['x/strase']],
  ['!!Inbox', ['!Inbox/a'], ['Inbox/a']],
  ['.=Why?/*.md', ['Why?/a.md'], ['Whys/a.md']],
])('%j', (entry, matched, missed) => {
  expect([...matched, ...missed].filter((path) => matches(entry, path))).toEqual(matched);
});

test.each([
  ['', 'empty'],
  ['! ', 'empty'],
  ['!a/../b', '".."'],
  ['{a,..}/b', '".."'],
  ['a\0', 'NUL'],
  ['\ud800', 'surrogate'],
  ['{a,b}'.repeat(40), 'choices'],
  ['a**'.repeat(40), 'choices'],
  ['a'.repeat(4097), 'at most 4096'],
])('malformed pattern %# is refused', (entry, cause) => {
  expect(() => parseEntry(entry)).toThrow(cause);
});

test('many stars do not backtrack', () => {
  expect(matches(`!${'*a'.repeat(30)}*b`, 'a'.repeat(255))).toBe(false);
  expect(matches(`${'**/a/'.repeat(30)}b`, 'a/'.repeat(500))).toBe(false);
});

test('agrees with a backtracking model', () => {
  const name = fc.oneof(
    fc.constant('**'),
    textOf([...'ab(?*'], 4).map((text) => text.replace(/\*+/g, '*')),
  );
  const glob = fc.array(name, { maxLength: 3 }).map((names) => [...names, 'z']);
  const source = (part) =>
    part === '**' ? '([^/]+/)*' : `${part.replaceAll('(', '\\(').replaceAll('?', '[^/]').replaceAll('*', '[^/]*')}/`;
  const property = fc.property(glob, pathOf(textOf([...'aab(A'], 3)), (names, folder) => {
    const path = `${folder}/z/n`;
    for (const [sense, flags] of Object.entries({ allow: '', deny: 'i' })) {
      const model = new RegExp(`^${names.map(source).join('')}`, flags);
      expect(new Pattern(names.join('/'), sense).matches(path)).toBe(model.test(path));
    }
  });
  fc.assert(property, { numRuns: 600 });
});

test('any pattern matches its own spelling, and as a deny all that it allows', () => {
  const property = fc.property(pathOf(oddName), pathOf(oddName), (text, path) => {
    fc.pre(text.trim() !== '');
    const [allow, deny] = [new Pattern(text, 'allow'), new Pattern(text, 'deny')];
    expect([allow.matches(`${text}/a`), deny.matches(text.toUpperCase())]).toEqual([true, true]);
    if (allow.matches(path)) expect(deny.matches(path)).toBe(true);
  });
  fc.assert(property, { numRuns: 300 });
});

test('any text is a pattern or a clear error', () => {
  const property = fc.property(textOf([...'a*?{},/\\.=![(\0\u0301'], 10), (text) => {
    try {
      expect(typeof parseEntry(text).matches('a/b')).toBe('boolean');
    } catch (error) {
      expect(error).toBeInstanceOf(GateError);
    }
  });
  fc.assert(property, { numRuns: 500 });
});

test('a literal pattern matches its path and nothing else', () => {
  const property = fc.property(pathOf(oddName), (path) => {
    const entry = literalPattern(path);
    expect([literalPath(entry), literalPath(`!${entry}`)]).toEqual([path, path]);
    for (const other of [`${path}/x`, `x/${path}`, path.replace(/[*?]/g, 'x'), path.replace(/[{}]|,.*}/g, '')]) {
      expect(parseEntry(entry).matches(other)).toBe(isWithin(other, path));
      expect(parseEntry(`!${entry}`).matches(other)).toBe(isWithin(foldCase(other), foldCase(path)));
    }
  });
  fc.assert(property, { numRuns: 300 });
  const spelled = ['', '{drafts}/a (1)', '!a', 'a/Why?', '{a,b}'].map(literalPattern);
  expect(spelled).toEqual(['**', '{drafts}/a (1)', '/!a', 'a/.=Why?', '.={a,b}']);
  expect(['a/**', '**', 'a/*', '{a,b}', '!a?'].map(literalPath)).toEqual(['a', '', undefined, undefined, undefined]);
});

test.each([
  ['!private/', 'Private', 'Mine', ['!Mine/']],
  ['!A/B/*.md', 'A', 'x/Why?', ['!x/.=Why?/B/*.md']],
  ['A/B/**', 'A/B', '!C', ['/!C/**']],
  ['a', 'A', 'B', ['a']],
  ['!AB', 'A', 'B', ['!AB']],
  ['!A', 'A/n.md', 'n.md', ['!A']],
  ['{A,B}/x', 'A', 'C', ['{A,B}/x', 'C/x']],
  ['!Work*/Pay', 'Work1', 'Job', ['!Work*/Pay', '!Job/Pay']],
  ['Work*/Pay', 'Work1', 'Job', ['Work*/Pay']],
  ['!**/Pay', 'A', 'B', ['!**/Pay']],
  ['!**/Pay', 'A/Pay', 'A/Wage', ['!**/Pay', '!A/Wage']],
  ['Why?', 'Why?', 'How', ['Why?', 'How']],
])('%j after renaming %j to %j', (entry, from, to, renamed) => {
  expect(renameEntry(entry, from, to)).toEqual(renamed);
});

test('what a deny hid stays hidden after its folder is renamed', () => {
  const name = fc.constantFrom('a', 'b', 'ab', 'A');
  const glob = pathOf(fc.constantFrom('a', 'b', '*', '**', 'a*', '{a,b}'));
  const property = fc.property(glob, name, pathOf(name), (text, from, rest) => {
    fc.pre(matches(`!${text}`, `${from}/${rest}`));
    expect(renameEntry(`!${text}`, from, 'x/y?').some((entry) => matches(entry, `x/y?/${rest}`))).toBe(true);
  });
  fc.assert(property, { numRuns: 200 });
});
