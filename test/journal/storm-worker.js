// Changes a vault without pause, and reports each call before it is made and after its reply.
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { Gate } from '../../src/gate/gate';
import { vaultPolicy } from '../../src/policy/vault-policy';
import { parseSettings } from '../../src/settings/parse';
import { LOCK_TIMES } from '../../src/state/lock';

const { root, stateDir, settings, name, silenceMs } = JSON.parse(process.argv[2]);
const policy = vaultPolicy(parseSettings(JSON.stringify(settings)));
const say = (id, outcome) => fs.writeSync(1, `${JSON.stringify([id, outcome])}\n`);
const hub = () => fs.readdirSync(root).find((file) => file.startsWith('hub'));

const CALLS = {
  append: (id) => ['append', { path: 'log.md', content: `${id}\n` }],
  insert: (id) => ['edit', { path: 'log.md', old_text: 'TOP\n', new_text: `TOP\n${id}\n` }],
  create: (id) => ['write', { path: `new/${id}.md`, content: `${id}\n` }],
  move: (id) => ['move', { from: hub() ?? 'hub.md', to: `hub${'s'.repeat(id.length % 3)} ${id}.md` }],
};

async function serve() {
  LOCK_TIMES.silenceMs = silenceMs;
  const gate = new Gate({ id: 'vault', name: 'Vault', root, stateDir, loadPolicy: () => policy });
  const kinds = Object.keys(CALLS);
  for (let number = 0; ; number++) {
    const kind = kinds[number % kinds.length];
    const id = `${kind}-${name}-${number}`;
    say(id, 'begun');
    const { json } = await gate.call(gate.localCaller('helper'), ...CALLS[kind](id));
    say(id, json.change ? 'made' : `${json.code}: ${json.message}`);
  }
}

/** Another program, which appends a line every 5 ms. */
async function appendBeside() {
  for (let number = 0; ; number++) {
    say(`outside-${number}`, 'begun');
    fs.appendFileSync(`${root}/log.md`, `outside-${number}\n`);
    say(`outside-${number}`, 'made');
    await sleep(5);
  }
}

name === 'outside' ? appendBeside() : serve();
