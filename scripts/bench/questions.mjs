import { measureSearch, pathsOf } from './measure-reads.mjs';
import { PEERS } from './peers.mjs';
import { printTable, progress, spread } from './report.mjs';
import { withGate, withPeer } from './servers.mjs';
import { summary, timed } from './timing.mjs';

/** Asks each question once. Its rank is that of the first note that answers it, among the first ten. */
async function measureQuestions(questions, search, pathsIn) {
  const times = [];
  let total = 0;
  for (const { q, paths } of questions) {
    const { ms, result } = await timed(() => search(q));
    const rank = pathsIn(result).findIndex((path) => paths.includes(path)) + 1;
    times.push(ms);
    total += rank && 1 / rank;
  }
  return { question: summary(times), questionMrr: total / times.length };
}

/** The workload's searches, and then the questions if there are any. */
export async function measureRanking(server, workload, questions) {
  const search = (query) => server.call('search', { query, limit: 10 });
  const searches = await measureSearch(workload, search, pathsOf);
  return { ...searches, ...(questions && (await measureQuestions(questions, search, pathsOf))) };
}

/** How well search ranks with no model, with the whole vault visible. */
export async function ranking({ scratch, workload, questions, doors, copy }) {
  if (!questions) throw new Error('The section "ranking" needs --questions FILE.');
  const whole = { ...copy(1), readPaths: ['**'] };
  const all = {};
  for (const door of doors) {
    progress(`questions through ${door}`);
    all[door] = await withGate(scratch, door, whole, (server) => measureRanking(server, workload, questions));
  }
  progress('questions through mcpvault');
  all.mcpvault = await withPeer(scratch, PEERS.mcpvault, whole, (server) =>
    measureQuestions(
      questions,
      (query) => server.call('search_notes', { query, limit: 10 }),
      (reply) => JSON.parse(reply).map((match) => match.p),
    ),
  );
  const row = (name, valueOf) => [name, ...Object.values(all).map(valueOf)];
  printTable(
    'Questions',
    ['', ...Object.keys(all)],
    [
      row(`MRR@10 of ${questions.length} questions`, ({ questionMrr }) => questionMrr),
      row('A question, p50 / p95 ms', ({ question }) => spread(question)),
      row('Known-item MRR@10', ({ mrr }) => mrr),
      row('MRR@10 with a typo', ({ typoMrr }) => typoMrr),
    ],
  );
}
