import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { replaceFile } from '../../src/state/replace-file';
import { readSections, writeSections } from '../../src/state/section-file';
import { readFiles, tempFolder } from '../support/folders';

test('a write that fails leaves the old file, and nothing else', async () => {
  const folder = tempFolder({ list: 'old' });
  const failing = (temporary) => fs.promises.writeFile(temporary, 'ha').then(() => Promise.reject(new Error('full')));
  await expect(replaceFile(path.join(folder, 'list'), failing)).rejects.toThrow('full');
  expect(readFiles(folder)).toEqual({ list: 'old' });
});

test("only the file's own abandoned temporary files are removed", async () => {
  const kept = { 'list.bak': '', 'other.1.tmp': '' };
  const folder = tempFolder({ ...kept, 'list.1.tmp': '', 'list.2.part': '' });
  for (const name of fs.readdirSync(folder)) fs.utimesSync(path.join(folder, name), 1000, 1000);
  fs.writeFileSync(path.join(folder, 'list.growing.tmp'), '');
  await replaceFile(path.join(folder, 'list'), (temporary) => fs.promises.writeFile(temporary, 'new'));
  expect(readFiles(folder)).toEqual({ ...kept, 'list.growing.tmp': '', list: 'new' });
});

test("a reader of sections removes an ended process's temporary file at once, and leaves a living one's", async () => {
  const file = path.join(tempFolder(), 'index');
  await writeSections(file, 'key', []);
  const { pid } = spawnSync(process.execPath, ['--version']);
  await replaceFile(file, async (temporary) => {
    for (const name of [temporary, temporary.replace(`held-${process.pid}-`, `held-${pid}-`)])
      fs.writeFileSync(name, '');
    await readSections(file, 'key').next();
    expect(fs.readdirSync(path.dirname(file)).sort()).toEqual(['index', path.basename(temporary)]);
  });
});
