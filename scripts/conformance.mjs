// Runs the MCP conformance scenarios that apply. Usage, on Node 22 or later: npm run build && node scripts/conformance.mjs
import fs from 'node:fs';
import { isolate, report, run, serveSample } from './third-party.mjs';

// The others call tools or resources that only the suite's own sample server has, or need logging, subscriptions or
// a session, which this server does not offer.
const SHARED = [
  'tools-list',
  'resources-list',
  'prompts-list',
  'prompts-get-simple',
  'prompts-get-with-args',
  'completion-complete',
  'dns-rebinding-protection',
];
const SCENARIOS = {
  '2025-11-25': ['server-initialize', 'ping', ...SHARED],
  '2026-07-28': [
    'server-stateless',
    'caching',
    'http-header-validation',
    'sep-2164-resource-not-found',
    'server-sse-multiple-streams',
    ...SHARED,
  ],
};
/** The checks of `server-stateless` that call the sample server's tools. */
const NEED_SAMPLE_TOOLS = [
  'sep-2575-server-rejects-undeclared-capability',
  'sep-2575-missing-capability-http-400',
  'sep-2575-http-server-no-independent-requests-on-stream',
  'sep-2575-server-no-log-without-loglevel',
];

if (Number.parseInt(process.versions.node) < 22) throw new Error('The conformance suite needs Node 22 or later.');
isolate('conformance', ['@modelcontextprotocol/conformance@0.2.0-alpha.12']);

// The suite cannot send a token, so it is let in as the anonymous agent.
const { url } = await serveSample(
  {
    auth: { required: false },
    agents: [{ id: 'anonymous', scopes: ['read:notes'], acl: { readPaths: ['**', '!Private'] } }],
    promptsFolder: 'Prompts',
  },
  {
    'Prompts/test_simple_prompt.md': 'Say hello.',
    'Prompts/test_prompt_with_arguments.md': 'Compare {{arg1}} with {{arg2}}.',
  },
);

/** A scenario's entry for `report`, from the suite's own record of its checks. */
function outcomeOf(revision, scenario) {
  const folder = `${revision}-${scenario}`;
  const output = run(`conformance server --url ${url} --spec-version ${revision} --scenario ${scenario} -o ${folder}`);
  const record = fs.readdirSync(folder, { recursive: true }).find((name) => name.endsWith('checks.json'));
  const checks = JSON.parse(fs.readFileSync(`${folder}/${record}`, 'utf8'));
  const passed = checks.filter(({ status }) => status === 'SUCCESS').length;
  const failed = checks.filter(({ id, status }) => /FAILURE|WARNING/.test(status) && !NEED_SAMPLE_TOOLS.includes(id));
  return [
    `${revision} ${scenario} (${passed} checks)`,
    [`${passed} passed, ${failed.length} failed\n${output}`, /^[1-9]\d* passed, 0 failed/],
  ];
}

const outcomes = Object.entries(SCENARIOS).flatMap(([revision, names]) =>
  names.map((name) => outcomeOf(revision, name)),
);
report(Object.fromEntries(outcomes));
