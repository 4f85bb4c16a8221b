import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { readFiles, tempFolder } from '../support/folders';
import { deny, prose, vaultOf } from './support';

const RUNS = Number(process.env.HIDING_RUNS ?? 12);
const TEMPLATE = prose('template', 40);
const note = (marker, ending = '') => `${TEMPLATE}${marker} ${prose(marker, 40)}${ending}`;
const FILES = {
  'Diary/mon.md': note('secret1'),
  'Diary/tue.md': note('secret2'),
  'Diary/2030/old.md': note('secret3'),
  'Diary/scan.png': `\0${prose('secret4', 3000)}secret4`,
  'Work/boss.md': note('secret5'),
  'Work/mood.md': note('secret6', '#private\n'),
  'Work/plan.md': note('open1'),
  'Work/Deep/task.md': note('open2'),
  'Work/logo.png': `\0${prose('open3', 3000)}`,
  'Template.md': TEMPLATE,
};
const AGENTS = [
  { id: 'helper', scopes: ['*'] },
  { id: 'other', acl: deny('Work/Deep', 'new1*', 'new4*') },
];
const rulesFor = (diary) => ({ acl: { ...deny(diary, 'Work/boss.md'), hideTags: ['private'] }, agents: AGENTS });

const filesOf = (vault) => Object.entries(readFiles(vault.root)).filter(([name]) => !/(^|\/)\./.test(name));
const pickOf = (list, number) => list[number % list.length];

/** What real programs do to a vault. Each gets some file, a fresh name, and `settle` to call between its halves. */
const EVENTS = {
  move: ({ vault, file, fresh }) => vault.move(file, fresh + path.extname(file)),
  copy: ({ vault, file, fresh }) => vault.run('cp', '-a', file, `${fresh}${path.extname(file)}`),
  delete: ({ vault, file }) => vault.remove(file),
  edit: ({ vault, file, fresh }) => fs.appendFileSync(vault.at(file), `${fresh} and a few more words\n`),
  saveByRename({ vault, file, fresh }) {
    vault.write({ [`${file}.tmp`]: `${vault.text(file)}${fresh} saved\n` });
    vault.move(`${file}.tmp`, file);
  },
  backupAndSave({ vault, file }) {
    vault.move(file, `${file}~`);
    vault.write({ [file]: `${vault.text(`${file}~`)}one more line\n` });
  },
  conflictCopy({ vault, file, number }) {
    const mark = pickOf(['.sync-conflict-20310304-101010-ABCDEFG', ' (conflicted copy 2031-03-04)', ' 2'], number);
    vault.write({ [file.replace(/(\.\w+)?$/, `${mark}$1`)]: `${vault.text(file)}from the other device\n` });
  },
  async syncRename({ vault, file, fresh, number, settle }) {
    const text = vault.text(file);
    const halves = [() => vault.remove(file), () => vault.write({ [fresh + path.extname(file)]: text })];
    for (const half of number % 2 ? halves : halves.reverse()) {
      half();
      await settle();
    }
  },
  renameFolder: ({ vault, folder, fresh }) => folder && vault.move(folder, fresh),
  copyFolder: ({ vault, folder, fresh }) => folder && vault.run('cp', '-a', folder, fresh),
  gitMove({ vault, folder, file, fresh }) {
    vault.git('add', '-A');
    vault.git('commit', '-qm', 'work', '--allow-empty');
    const clone = tempFolder();
    vault.git('clone', '-q', '.', clone);
    vault.git('-C', clone, 'mv', folder ?? file, folder ? fresh : fresh + path.extname(file));
    vault.git('-C', clone, 'commit', '-qm', 'move');
    vault.git('pull', '-q', clone);
  },
  restoreBackup({ vault, backup }) {
    for (const name of fs.readdirSync(vault.root)) if (name !== '.git') vault.remove(name);
    vault.run('tar', 'xf', backup);
  },
  unpackBackup({ vault, backup, fresh }) {
    fs.mkdirSync(vault.at(fresh));
    vault.run('tar', 'xf', backup, '-C', fresh);
  },
  async syncDiaryWithSettings({ vault, state, fresh, number, settle }) {
    if (!fs.existsSync(vault.at(state.diary))) return;
    const halves = [() => vault.move(state.diary, fresh), () => vault.configure(rulesFor(fresh))];
    for (const half of number % 2 ? halves : halves.reverse()) {
      half();
      await settle();
    }
    state.diary = fresh;
  },
  writeInDiary: ({ vault, state, fresh }) => vault.write({ [`${state.diary}/${fresh}.md`]: note(`secret${fresh}`) }),
  writeOpenNote: ({ vault, fresh }) => vault.write({ [`${fresh}.md`]: note(`open${fresh}`) }),
};

const step = fc.record({ event: fc.constantFrom(...Object.keys(EVENTS)), number: fc.nat(999), closed: fc.boolean() });

test(
  'whatever real tools do, no hidden text reaches an agent, and it loses nothing that it could read',
  async () => {
    const property = fc.asyncProperty(fc.array(step, { minLength: 4, maxLength: 10 }), async (steps) => {
      const vault = vaultOf(FILES, rulesFor('Diary'));
      const backup = path.join(tempFolder(), 'backup.tar');
      vault.run('tar', 'cf', backup, '.');
      vault.git('init', '-q');
      await vault.start();
      const state = { diary: 'Diary' };

      // Reads come first and the watcher is not waited for, so that any window would show.
      const check = async () => {
        const files = filesOf(vault);
        for (const [name, text] of files)
          expect([name, await vault.reads(name)]).toEqual([name, !text.includes('secret')]);
        for (const [name, text] of files)
          if (text.includes('secret')) expect([name, await vault.reads(name, 'other')]).toEqual([name, false]);
        await vault.gate.catalogue.refresh('');
        expect(await vault.files()).toEqual(files.flatMap(([name, text]) => (text.includes('secret') ? [] : name)));
      };

      for (const [index, { event, number, closed }] of steps.entries()) {
        const names = filesOf(vault).map(([name]) => name);
        if (names.length === 0) break;
        const file = pickOf(names, number);
        const folder = file.includes('/') ? pickOf([path.dirname(file), file.split('/')[0]], number) : undefined;
        const settle = async (last) => {
          if (closed) await vault.start();
          await check();
          if (closed && !last) await vault.stop();
        };
        if (closed) await vault.stop();
        await EVENTS[event]({ vault, state, file, folder, number, backup, settle, fresh: `new${index}` });
        await settle(true);
      }
      await vault.stop();
    });
    await fc.assert(property, { numRuns: RUNS });
  },
  RUNS * 10_000,
);
