// Makes the changes of a plan file one after another, says so after each, and dies at a given change to the disk.
// `dieAt` is that change's number, or a file's path for the first one after that file has changed.
import fs from 'node:fs';
import path from 'node:path';
import { Gate } from '../../src/gate/gate';
import { parseSettings } from '../../src/settings/parse';
import { vaultPolicy } from '../../src/policy/vault-policy';

const { root, stateDir, settings, calls, dieAt } = JSON.parse(fs.readFileSync(process.argv[2], 'utf8'));
const { writeSync } = fs;
const policy = vaultPolicy(parseSettings(JSON.stringify(settings)));

async function main() {
  const gate = new Gate({ id: 'vault', name: 'Vault', root, stateDir, loadPolicy: () => policy });

  let points = 0;
  const watched = () =>
    typeof dieAt === 'string' &&
    fs.existsSync(path.join(root, dieAt)) &&
    fs.readFileSync(path.join(root, dieAt), 'utf8');
  const atFirst = watched();
  const point = () => (++points === dieAt || watched() !== atFirst) && process.kill(process.pid, 'SIGKILL');
  for (const name of ['renameSync', 'unlinkSync', 'mkdirSync', 'rmdirSync', 'ftruncateSync', 'fdatasync']) {
    const real = fs[name];
    fs[name] = (...args) => (point(), real(...args));
  }
  fs.writeSync = (fd, bytes, offset, length, position) => {
    // Naming the next file to other processes changes nothing that recovery looks at.
    if (position === 0 && /^(\[.*)?\n$/.test(bytes)) return writeSync(fd, bytes, offset, length, position);
    point();
    // A write of four bytes is a status field, which no disk tears.
    if (position === undefined || length <= 4) return writeSync(fd, bytes, offset, length, position);
    const half = writeSync(fd, bytes, offset, length >> 1, position);
    point();
    return half + writeSync(fd, bytes, offset + half, length - half, position === null ? null : position + half);
  };
  for (const { tool, arguments: args } of calls) {
    const { json } = await gate.call(gate.localCaller('helper'), tool, args);
    writeSync(1, `${JSON.stringify(json)}\n`);
  }
  writeSync(2, String(points));
  await gate.close();
}

main();
