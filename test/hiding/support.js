import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { tempFolder, writeFiles } from '../support/folders';
import { openGate } from '../support/gate';

export const deny = (...paths) => ({ readPaths: ['**', ...paths.map((name) => `!${name}`)] });

/** Words that look like a language, and are the same for the same seed. */
export function prose(seed, length = 60) {
  let state = [...String(seed)].reduce((hash, letter) => Math.imul(hash, 31) + letter.charCodeAt(0), 7);
  const next = (below) => ((state = Math.imul(state, 1_103_515_245) + 12_345) >>> 12) % below;
  const word = () => Array.from({ length: 2 }, () => 'bdfgklmnprst'[next(12)] + 'aeiou'[next(5)]).join('');
  return `${Array.from({ length }, (_, index) => word() + (index % 12 === 11 ? '.\n' : ' ')).join('')}\n`;
}

/** A vault that can be served, closed and served again, and changed by real programs meanwhile. */
export function vaultOf(files, settings, options = {}) {
  const root = options.root ?? tempFolder(files);
  const stateDir = options.stateDir ?? path.join(tempFolder(), 'state');
  const at = (name) => path.join(root, name);
  const vault = {
    root,
    stateDir,
    at,
    settings,
    write: (more) => writeFiles(root, more),
    text: (name) => fs.readFileSync(at(name), 'utf8'),
    remove: (name) => fs.rmSync(at(name), { recursive: true }),
    move(from, to) {
      fs.mkdirSync(path.dirname(at(to)), { recursive: true });
      fs.renameSync(at(from), at(to));
    },
    run: (program, ...args) => execFileSync(program, args, { cwd: root, stdio: 'pipe' }),
    git: (...args) => vault.run('git', '-c', 'user.name=Test', '-c', 'user.email=test@example.com', ...args),
    async start() {
      const { gate, call, configure } = openGate({ ...options, root, stateDir, settings: vault.settings });
      Object.assign(vault, { gate, call, configure: (next) => configure((vault.settings = next)) });
      await call('list', {}, vault.settings.agents?.[0].id);
      return vault;
    },
    stop: () => vault.gate.close(),
    /** Does `change` between two runs, or while serving. */
    async after(change, closed) {
      if (closed) await vault.stop();
      await change();
      if (closed) return vault.start();
      await vault.gate.catalogue.refresh('');
      await vault.gate.hiding.update();
    },
    async files(agent) {
      const paths = [];
      for (let cursor, first = true; first || cursor; first = false) {
        const page = await vault.call('list', { recursive: true, cursor }, agent);
        if (page.code) return page.code;
        paths.push(...page.entries.filter(({ type }) => type !== 'directory').map((entry) => entry.path));
        cursor = page.next_cursor;
      }
      return paths;
    },
    reads: async (name, agent) => (await vault.call('stat', { path: name }, agent)).code !== 'not_found',
    async notices() {
      await vault.gate.hiding.update();
      return vault.gate.hiding.notices().held;
    },
  };
  return vault;
}
