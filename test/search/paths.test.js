import fc from 'fast-check';
import { compileGlob } from '../../src/base/glob';
import { nearPaths as nearPathsInSteps } from '../../src/search/near';
import { atOnce } from '../support/at-once';

const nearPaths = atOnce(nearPathsInSteps);

describe('globs', () => {
  test.each([
    ['*.md', 'a/b/Note.MD', true],
    ['*.md', 'a.md/b.png', false],
    ['a/*.md', 'a/b/c.md', false],
    ['/a/*.md', 'a/c.md', true],
    ['a\\*.md', 'a/c.md', true],
    ['a/**', 'a/b/c.md', true],
    ['a/**/c.md', 'a/c.md', true],
    ['a/**/c.md', 'a/bc.md', false],
    ['**/*.{md,{png,jpg}}', 'c.jpg', true],
    ['?.md', '🧭.md', true],
    ['*', 'line\nbreak', true],
    ['cafe\u0301*', 'café.md', true],
    ['[2031] Tax (old)/*', '[2031] Tax (old)/a.md', true],
    ['{drafts}/*', '{drafts}/a.md', true],
    ['a.md', 'axmd', false],
    [`${'*a'.repeat(40)}b`, 'a'.repeat(250), false],
  ])('%j on %j is %s', (glob, path, expected) => {
    expect(compileGlob(glob)(path)).toBe(expected);
  });

  test('any name without a wildcard matches itself', () => {
    const names = fc.string({ unit: fc.constantFrom(...'ab{}[]()^$+.|!-# '), minLength: 1 });
    fc.assert(fc.property(names, (name) => compileGlob(name)(name)));
  });

  test('a glob at the limit works, and a longer one is refused', () => {
    expect(compileGlob('**/'.repeat(133))('a/')).toBe(true);
    expect(() => compileGlob('a'.repeat(401))).toThrow(/at most 400/);
  });
});

describe('near paths', () => {
  const paths = ['Home/Plan.md', 'Work/Plan.md', 'Work/Plant.md', 'Work/Budget 2031.md', 'Release 1.2.md', 'z/Plan.md'];
  const files = paths.map((path) => ({ path }));

  test.each([
    ['work/plan', ['Work/Plan.md', 'Home/Plan.md', 'z/Plan.md']],
    ['Work/Bugdet 2031.md', ['Work/Budget 2031.md']],
    ['Budget.md', ['Work/Budget 2031.md']],
    ['Release 1.2', ['Release 1.2.md']],
    ['Nothing.md', []],
  ])('%s', (path, expected) => {
    expect(nearPaths(path, files)).toEqual(expected);
    expect(nearPaths(path, files.toReversed())).toEqual(expected);
  });
});
