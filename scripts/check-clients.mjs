// Connects real clients with the set-ups that the plugin hands out. Usage: npm run build && node scripts/check-clients.mjs
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { buildSync } from 'esbuild';
import { cli, isolate, recordingProxy, report, root, run, serveSample } from './third-party.mjs';

isolate('clients', [
  '@anthropic-ai/claude-code@2.1.358',
  '@anthropic-ai/mcpb@2.1.2',
  '@google/gemini-cli@0.72.0',
  '@modelcontextprotocol/inspector@2.19.0',
  'opencode-ai@1.19.5',
]);

const require = createRequire(import.meta.url);

function load(source) {
  const outfile = path.resolve(`${path.basename(source, '.ts')}.cjs`);
  const bridge = path.join(root, 'scripts/bridge-source.cjs');
  buildSync({
    entryPoints: [path.join(root, source)],
    outfile,
    bundle: true,
    platform: 'node',
    alias: { 'bridge-source': bridge },
    external: [bridge],
  });
  return require(outfile);
}

const { url, config, tokenFor } = await serveSample({
  agents: [{ id: 'client', scopes: ['read:notes', 'write:notes'] }],
});
const token = tokenFor('client');
const { clientSetups } = load('src/clients/setup.ts');
const setups = clientSetups(url, token, 'Sample vault');
const renewed = tokenFor('client');
const [renewal] = clientSetups(url, renewed, 'Sample vault', true);
const textOf = (id) => setups.find((setup) => setup.id === id).text;

fs.mkdirSync('.config/opencode', { recursive: true });
fs.writeFileSync('.config/opencode/opencode.json', textOf('opencode'));
fs.writeFileSync('vscode.json', textOf('vscode'));
fs.writeFileSync('vault.mcpb', load('src/clients/bundle.ts').desktopBundle(url, 'Sample vault'));
const validated = run('mcpb unpack vault.mcpb bundle && mcpb validate bundle/manifest.json');

// The unpacked bundle is started as Claude Desktop would: by its manifest, with the placeholders filled in.
const manifest = fs.readFileSync('bundle/manifest.json', 'utf8');
const filled = manifest.replace('${__dirname}', path.resolve('bundle')).replace('${user_config.token}', token);
fs.writeFileSync(
  'bundle.json',
  JSON.stringify({ mcpServers: { 'sample-vault': JSON.parse(filled).server.mcp_config } }),
);

const readWith = (config) => [
  run(
    `mcp-inspector --cli --config ${config} --server sample-vault --method tools/call --tool-name read --tool-arg path=Welcome.md`,
  ),
  /revision/,
];

/** Claude Code's verdict on one server, and then all that it sent there. `how` are the arguments of `claude mcp add`. */
function modernClaude(name, how) {
  const added = `export CLAUDE_CONFIG_DIR=$HOME/${name}; claude mcp add --scope user ${name} ${how}`;
  const listedTools = /Connected[^]*"tools\/list".*"io.modelcontextprotocol\/protocolVersion":"2026-07-28"/;
  return [run(`${added} && claude mcp list && cat ${name}.log`), listedTools];
}
const recorded = (name, command) => `-- sh -c 'tee -a $HOME/${name}.log | node ${cli} ${command}'`;
const proxy = await recordingProxy(url, 'http.log');

report({
  'Claude Code, 2026-07-28 over HTTP': modernClaude(
    'http',
    `--transport http ${proxy} -H "Authorization: Bearer ${token}"`,
  ),
  'Claude Code, 2026-07-28 over stdio': modernClaude('stdio', recorded('stdio', `stdio --config ${config}`)),
  'Claude Code, 2026-07-28 over the bridge': modernClaude(
    'bridge',
    `-e VAULT_GATE_TOKEN=${token} ${recorded('bridge', `bridge ${url}`)}`,
  ),
  'Claude Code': [run(`${textOf('claude-code')} && claude mcp list`), /sample-vault: .*\WConnected/],
  'Claude Code, with a renewed token': [
    run(`${renewal.text} && grep -c ${renewed} .claude.json && claude mcp list`),
    /^1$[^]*sample-vault: .*\WConnected/m,
  ],
  'Gemini CLI': [
    run(`export GEMINI_CLI_TRUST_WORKSPACE=true; ${textOf('gemini')} && gemini mcp list`),
    /sample-vault: .*\WConnected/,
  ],
  opencode: [run('opencode mcp list'), /sample-vault \S*connected/],
  curl: [run(textOf('curl')), /"path":"\/Welcome.md"/],
  "MCP inspector, with VS Code's set-up": readWith('vscode.json'),
  'mcpb validate': [validated, /validation passes/],
  'MCP inspector, through the unpacked bundle': readWith('bundle.json'),
});
