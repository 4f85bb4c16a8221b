import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';

const ROOT = path.resolve(__dirname, '../..');
const read = (name) => fs.readFileSync(path.join(ROOT, name), 'utf8');
const manifest = JSON.parse(read('manifest.json'));

test('main.js is under 5 MB and names no folder of the machine that built it', () => {
  expect(Buffer.byteLength(read('main.js'))).toBeLessThan(5_000_000);
  expect(read('main.js').includes(ROOT)).toBe(false);
});

test.each(['main.js', 'dist/cli.js'])('%s can be held in one byte a character', (name) => {
  expect(read(name).match(/[\u0100-\uffff]/g)).toBeNull();
});

test('the manifest, versions.json and the package agree', () => {
  const { name, version } = JSON.parse(read('package.json'));
  expect(manifest).toMatchObject({ id: name, version, isDesktopOnly: true });
  const versions = JSON.parse(read('versions.json'));
  expect(versions[version]).toBe(manifest.minAppVersion);
  for (const each of Object.entries(versions).flat()) expect(each).toMatch(/^\d+\.\d+\.\d+$/);
});

test("the manifest passes the directory's rule, which refuses a bad one", () => {
  const lint = `
    import { ESLint } from 'eslint';
    const eslint = new ESLint();
    const faults = async (text) => (await eslint.lintText(text, { filePath: 'manifest.json' }))[0].messages;
    console.log(JSON.stringify(await Promise.all(process.argv.slice(1).map(faults))));`;
  const texts = [manifest, { ...manifest, id: 'obsidian-gate' }].map((each) => JSON.stringify(each));
  const output = execFileSync(process.execPath, ['--input-type=module', '-e', lint, ...texts], { cwd: ROOT });
  expect(JSON.parse(output)).toMatchObject([[], [{ ruleId: 'obsidianmd/validate-manifest' }]]);
});
