import { spawn } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import { buildSync } from 'esbuild';
import { onCleanUp, tempFolder } from '../support/folders';

/** Bundles a script that imports from `./src`, and gives a function that starts it as a real process. */
export function childProgram(contents) {
  const outfile = path.join(tempFolder(), 'child.cjs');
  buildSync({
    stdin: { contents, resolveDir: path.resolve(__dirname, '../..') },
    bundle: true,
    platform: 'node',
    mainFields: ['module', 'main'],
    outfile,
  });
  return (...args) => {
    const child = spawn(process.execPath, [outfile, ...args], { stdio: ['ignore', 'pipe', 'inherit'] });
    onCleanUp(() => child.kill('SIGKILL'));
    return { child, spoke: once(child.stdout, 'data'), ended: once(child, 'exit').then(([code]) => code) };
  };
}
