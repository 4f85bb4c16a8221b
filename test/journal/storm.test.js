// Two processes change one vault beside an outside writer, and are killed and suspended at random moments.
import { once } from 'node:events';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { childProgram } from '../state/children';
import { readFiles, tempFolder } from '../support/folders';
import { openGate, RAISED_LIMITS } from '../support/gate';

const BLOWS = Number(process.env.STORM_BLOWS ?? 4);
const BLOWS_PER_VAULT = 20;
const SILENCE_MS = 100;
const settings = { rateLimits: RAISED_LIMITS, agents: [{ id: 'helper', scopes: ['*'] }] };
const linkers = Array.from({ length: 8 }, (_, n) => `links/${n}.md`);
const files = {
  'log.md': 'TOP\n',
  'hub.md': 'hub\n',
  ...Object.fromEntries(linkers.map((name) => [name, 'see [[hub]] too\n'])),
};
const launch = childProgram("import './test/journal/storm-worker';");

/** Gives what became of each call, as far as its process lived to say. */
async function storm(place, blows) {
  const outcomes = new Map();
  let started = 0;
  const start = (name = `w${started++}`) => {
    const { child } = launch(JSON.stringify({ ...place, settings, name, silenceMs: SILENCE_MS }));
    const lines = createInterface(child.stdout).on('line', (line) => outcomes.set(...JSON.parse(line)));
    const closed = once(lines, 'close');
    const speaks = () =>
      new Promise((resolve, reject) => {
        lines.once('line', resolve);
        closed.then(() => reject(new Error(`${name} has ended.`)));
      });
    const ready = speaks().then(speaks);
    ready.catch(() => undefined);
    return { child, closed, speaks, ready };
  };
  const kill = ({ child, closed }) => (child.kill('SIGKILL'), closed);
  const [outside, ...workers] = [start('outside'), start(), start()];
  for (const [which, how, delay] of blows) {
    const victim = workers[which];
    await victim.ready;
    await sleep(delay);
    if (how === 'kill') workers[which] = (await kill(victim), start());
    else {
      await workers[1 - which].ready;
      victim.child.kill('SIGSTOP');
      // The other process gets an answer meanwhile, for which it must take the lock if the victim has it.
      for (let line = 0; line < 10; line++) await workers[1 - which].speaks();
      victim.child.kill('SIGCONT');
      await victim.speaks();
    }
  }
  await Promise.all(workers.map(kill));
  await kill(outside);
  return outcomes;
}

// Windows has no signal that suspends a process.
(process.platform === 'win32' ? test.skip : test)(
  'kills and suspensions, with two processes and an outside writer, lose nothing',
  async () => {
    const blow = fc.tuple(fc.nat(1), fc.constantFrom('kill', 'suspend'), fc.nat(40));
    const blows = fc.sample(fc.noBias(blow), BLOWS);
    const totals = { made: 0, outside: 0, lockLost: 0 };
    for (let done = 0; done < BLOWS; done += BLOWS_PER_VAULT) {
      const place = { root: tempFolder(files), stateDir: path.join(tempFolder(), 'state') };
      const outcomes = await storm(place, blows.slice(done, done + BLOWS_PER_VAULT));
      const { gate, call } = openGate(place);
      expect(await call('write', { path: 'last.md', content: '' })).toHaveProperty('change');
      const vault = readFiles(place.root);
      const created = Object.keys(vault).flatMap((name) => (name.startsWith('new/') ? [vault[name]] : []));
      const lines = [vault['log.md'], ...created].join('').split('\n').slice(1, -1);
      const present = new Set(lines);
      const idsOf = (outcome) => [...outcomes.keys()].filter((id) => outcome.test(outcomes.get(id)));
      const hubs = Object.keys(vault).filter((name) => name.startsWith('hub'));
      expect({
        lost: idsOf(/^made$/).filter((id) => !id.startsWith('move') && !present.has(id)),
        unclaimed: lines.filter((line) => !['made', 'begun'].includes(outcomes.get(line))),
        doubled: lines.length - present.size,
        failed: idsOf(/^internal/).map((id) => outcomes.get(id)),
        links: [...new Set(linkers.map((name) => vault[name]))],
        notices: gate.review.notices().map(({ message }) => message),
      }).toEqual({
        lost: [],
        unclaimed: [],
        doubled: 0,
        failed: [],
        links: hubs.map((name) => `see [[${name.slice(0, -3)}]] too\n`),
        notices: [],
      });
      const outside = lines.filter((line) => line.startsWith('outside'));
      expect(outside).toEqual(outside.map((_, number) => `outside-${number}`));
      const made = idsOf(/^made$/).filter((id) => !id.startsWith('outside')).length;
      expect((await gate.review.changes()).length).toBeGreaterThan(made);
      await gate.close();
      totals.made += made;
      totals.outside += outside.length;
      totals.lockLost += idsOf(/took over/).length;
      const dealt = Math.min(BLOWS, done + BLOWS_PER_VAULT);
      if (process.env.STORM_BLOWS)
        process.stdout.write(`${dealt} kills and suspensions lost nothing: ${JSON.stringify(totals)}\n`);
    }
  },
  60_000 + BLOWS * 5000,
);
