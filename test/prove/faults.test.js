import fs from 'node:fs';
import path from 'node:path';
import { GUARDS, LEAKS } from '../../scripts/prove/faults.mjs';

const root = path.resolve(__dirname, '../..');
const testFiles = fs
  .readdirSync(path.join(root, 'test'), { recursive: true })
  .map((file) => `test/${file.replaceAll(path.sep, '/')}`)
  .filter((file) => file.endsWith('.test.js'));

// A fault replaces an exact string. One that no longer fits would otherwise show only in the long proofs.
test.each([...LEAKS, ...GUARDS])('the seeded fault "$name" fits the source', ({ file, find, replace, tests = [] }) => {
  expect(fs.readFileSync(path.join(root, file), 'utf8')).toContain(find);
  expect(replace).not.toBe(find);
  for (const prefix of tests) expect(testFiles.some((name) => name.startsWith(prefix))).toBe(true);
});
