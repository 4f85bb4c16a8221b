import path from 'node:path';
import fc from 'fast-check';
import { foldCase, normalizePath } from '../../src/base/paths';
import { accessOf, rights } from './support';

test('any text is refused or becomes one spelling inside the vault', () => {
  const raw = fc.string({ unit: fc.constantFrom(...'ae/\\. \0\u0301', '..', '\ud800'), maxLength: 10 });
  const property = fc.property(raw, (text) => {
    let normal;
    try {
      normal = normalizePath(text);
    } catch (error) {
      return error.code === 'invalid_path';
    }
    expect(normalizePath(normal)).toBe(normal);
    expect(path.posix.join('/v', normal)).toBe(normal ? `/v/${normal}` : '/v');
    expect(path.win32.join('C:\\v', normal).startsWith('C:\\v')).toBe(true);
  });
  fc.assert(property, { numRuns: 1000 });
});

test('upper and lower case fold alike', () => {
  const property = fc.property(fc.string({ unit: fc.constantFrom(...'aßẞςΣİıéKſ/ǅ') }), (text) => {
    expect([text.toUpperCase(), text.toLowerCase()].map(foldCase)).toEqual([foldCase(text), foldCase(text)]);
  });
  fc.assert(property);
});

test.each(['\\Café\\a.md', 'CAFÉ\\A.MD', '/Cafe\u0301//a.md', 'x\\..\\café\\.\\a.md', 'x\\.git\\a', '.obsidian/a'])(
  'the Windows or macOS spelling %j is denied',
  (raw) => expect(rights(accessOf({ readPaths: ['**', '!Café\\'] }), normalizePath(raw))).toBe('---'),
);
