import { setTimeout } from 'node:timers/promises';
import { measureStart } from './measure-reads.mjs';
import { measureRanking } from './questions.mjs';
import { atMost, printTable, printTargets, progress, spread } from './report.mjs';
import { defaultModelFolder, withGate } from './servers.mjs';

/** Search with the default model beside search without it, with the whole vault visible. */
export async function meaning({ scratch, workload, questions, doors, copy }) {
  const plain = { ...copy(1), readPaths: ['**'] };
  const withModel = { ...plain, meaning: { model: defaultModelFolder() } };
  const all = {};
  for (const door of doors) {
    progress(`meaning through ${door}`);
    const { start } = await measureStart(() =>
      withGate(scratch, door, plain, async (server) => {
        await server.call('search', { query: workload.common[0].query });
        return { ms: performance.now() - server.spawned };
      }),
    );
    const words = await withGate(scratch, door, plain, (server) => measureRanking(server, workload, questions));
    const both = await withGate(scratch, door, withModel, async (server) => {
      await untilReady(server);
      const embedding = performance.now() - server.spawned;
      return { embedding, ...(await server.probe()), ...(await measureRanking(server, workload, questions)) };
    });
    all[door] = { start, words, both };
  }

  const row = (name, valueOf) => [name, ...doors.map((door) => valueOf(all[door]))];
  const pair = (name, valueOf) => [
    row(`${name}, words`, ({ words }) => valueOf(words)),
    row(`${name}, with the model`, ({ both }) => valueOf(both)),
  ];
  printTable(
    'Meaning',
    ['', ...doors],
    [
      row('Start to first search, ms', ({ start }) => start),
      row('Start to ready, ms', ({ both }) => both.embedding),
      row('RSS when ready, MB', ({ both }) => both.rss),
      ...pair('search, p50 / p95 ms', ({ search }) => spread(search)),
      ...pair('Known-item MRR@10', ({ mrr }) => mrr),
      ...pair('MRR@10 with a typo', ({ typoMrr }) => typoMrr),
      ...(questions ? pair('A question, p50 / p95 ms', ({ question }) => spread(question)) : []),
      ...(questions ? pair('MRR@10 of the questions', ({ questionMrr }) => questionMrr) : []),
    ],
  );
  const ratio = (kind) => (door) => all[door].both[kind] && all[door].both[kind].p50 / all[door].words[kind].p50;
  printTargets('Targets for meaning', doors, [
    ['Search p50, times that without the model', atMost(20), ratio('search')],
    ['The same for the questions', atMost(20), ratio('question')],
    ['First embedding, times the first indexing', atMost(60), (door) => all[door].both.embedding / all[door].start],
    ['Longest stall while embedding, ms', atMost(50), (door) => all[door].both.stall],
  ]);
}

async function untilReady(server) {
  for (; ; await setTimeout(250)) {
    const state = JSON.parse(await server.call('vault_info')).meaning;
    if (state === 'ready') return;
    if (state === 'off') throw new Error('The model failed.');
  }
}
