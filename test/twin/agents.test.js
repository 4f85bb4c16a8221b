import fc from 'fast-check';
import { prose, vaultOf } from '../hiding/support';
import { toolArguments } from './calls';
import { equaliseFileTimes } from './twin';
import { world } from './worlds';

const STEPS = 120;
const VAULTS = Number(process.env.TWIN_VAULTS ?? 6);
const NOW = Date.UTC(2031, 2, 4, 12);
/** Nobody may write in `Archive`, where the held files land: a hidden file occupies its name. */
const OPEN = ['Notes', 'Work', 'Daily', 'Inbox', '*'];

/** Each hides `Private` from every agent, in one way or another. */
const RULES = [
  {
    acl: { readPaths: ['**', '!Private'] },
    own: [{}, { readPaths: ['**', '!Work'] }, { readPaths: ['Notes', 'Archive'] }],
  },
  {
    acl: { rules: [{ glob: 'Private', scopes: [] }] },
    own: [{ readPaths: ['**', '!Notes/Deep'] }, { hideTags: ['due'] }, {}],
  },
  {
    acl: {},
    own: [['!Private'], ['!Private', '!Notes'], ['!Private', '!*.canvas']].map((denies) => ({
      readPaths: ['**', ...denies],
    })),
  },
];
const AGENTS = ['first', 'second', 'third'];

const settingsOf = ({ acl, own }) => ({
  acl: { ...acl, writePaths: OPEN, deletePaths: OPEN },
  agents: AGENTS.map((id, at) => ({
    id,
    scopes: ['*'],
    acl: own[at],
    ask: at === 1 ? ['write', 'delete', 'bulk'] : [],
  })),
});

function stepsIn(vault) {
  const { tools } = toolArguments(vault);
  const call = fc.oneof(
    ...Object.entries(tools).map(([tool, args]) =>
      fc.record({ tool: fc.constant(tool), args, agent: fc.constantFrom(...AGENTS) }),
    ),
  );
  const step = fc.oneof(
    { weight: 30, arbitrary: call },
    { weight: 1, arbitrary: fc.record({ rules: fc.constantFrom(...RULES) }) },
    { weight: 2, arbitrary: fc.record({ accept: fc.boolean() }) },
    { weight: 1, arbitrary: fc.record({ stray: fc.nat(), asFolder: fc.boolean() }) },
  );
  return fc.array(step, { minLength: STEPS, maxLength: STEPS });
}

/** Gives what an agent is told, if the step is an agent's. */
async function take(vault, step, secrets, index) {
  if (step.tool) return vault.call(step.tool, step.args, step.agent);
  if (step.rules) return vault.configure(settingsOf(step.rules));
  if ('accept' in step) {
    const proposal = vault.gate.review.proposals().find(({ kind }) => kind === 'ask');
    return proposal && vault.gate.review[step.accept ? 'accept' : 'reject'](proposal.id).catch(({ code }) => code);
  }
  // Sync puts a hidden note, or all of them, into view.
  const strays = step.asFolder ? secrets : secrets.slice(step.stray % secrets.length).slice(0, 1);
  const placed = strays.map(([name, text]) => [
    name.replace('Private', step.asFolder ? `Archive/${index}` : 'Archive/Sync'),
    text,
  ]);
  await vault.after(() => vault.write(Object.fromEntries(placed)));
}

test(
  'agents that act in turn, under rules that change, are answered alike with and without hidden and held files',
  async () => {
    const restore = equaliseFileTimes();
    const seen = { held: 0, changes: 0, calls: 0 };
    const scenario = world.chain((vault) => fc.tuple(fc.constant(vault), stepsIn(vault)));
    const property = fc.asyncProperty(scenario, async ([{ visible, hidden }, steps]) => {
      const all = Object.entries({ ...visible, ...hidden });
      const open = all.filter(([name]) => !name.startsWith('Private/'));
      const secrets = all
        .filter(([name]) => /^Private\/.*\.md$/.test(name))
        .map(([name, text]) => [name, text + prose(name)]);
      const options = { now: () => NOW, approvalWaitMs: 0 };
      const [full, bare] = [[...open, ...secrets], open].map((files) =>
        vaultOf(Object.fromEntries(files), settingsOf(RULES[0]), options),
      );
      await Promise.all([full.start(), bare.start()]);
      for (const [index, step] of steps.entries()) {
        const [reply, expected] = await Promise.all([take(full, step, secrets, index), take(bare, step, [], index)]);
        expect({ step, reply }).toEqual({ step, reply: expected });
        expect({ step, reply }).not.toMatchObject({ reply: { code: 'internal' } });
        if (step.tool) seen.calls++;
      }
      seen.held += (await full.notices()).length;
      seen.changes += (await full.gate.review.changes()).filter(({ agent }) => agent === 'second').length;
      await Promise.all([full.stop(), bare.stop()]);
    });
    await fc.assert(property, { numRuns: VAULTS, endOnFailure: true }).finally(restore);
    expect(Math.min(seen.held, seen.changes)).toBeGreaterThan(0);
    if (process.env.TWIN_VAULTS) process.stdout.write(`${seen.calls} calls by three agents compared, no difference\n`);
  },
  VAULTS * 20_000,
);
