import { isMainThread } from 'node:worker_threads';
import { Command, CommanderError, Option } from 'commander';
import { description, version } from '../../package.json';
import { systemCode } from '../base/errors';
import { inDetail } from '../settings/faults';
import { parseDuration, parsePort, parseTime } from './arguments';
import { warn } from './output';
import type { SettingsSource } from './settings-source';

const USAGE_EXIT = 2;

const program = new Command('vault-gate')
  .description(description)
  .version(version)
  .showHelpAfterError('Add --help for usage.')
  .exitOverride();

type Run<Options> = (source: SettingsSource, options: Options, ...operands: string[]) => void | Promise<void>;

interface SourceOptions {
  config?: string;
  configDir?: string;
}

const configDirOption = () =>
  new Option('--config-dir <name>', "the vault's configuration folder, if it has several").conflicts('config');

async function sourceOf(target: string, { config, configDir }: SourceOptions): Promise<SettingsSource> {
  const { configSource, pluginSource } = await import('./settings-source');
  return config === undefined ? pluginSource(target, configDir) : configSource(target);
}

/**
 * A command on a vault folder or a config file, followed by `operands` (optional ones in brackets).
 * Its code is loaded only when it runs, which keeps `bridge` and `--help` quick.
 */
function vaultCommand<Options>(name: string, operands: string[], summary: string, load: () => Promise<Run<Options>>) {
  const command = program.command(name);
  return command
    .description(summary)
    .usage(['(VAULT | --config FILE) [options]', ...operands].join(' '))
    .allowExcessArguments()
    .option('--config <file>', 'a config file, in place of a vault folder')
    .addOption(configDirOption())
    .action(async (options: Options & SourceOptions) => {
      const given = [...command.args];
      const target = options.config ?? given.shift() ?? command.error('error: give a vault folder or --config FILE');
      const missing = operands.slice(given.length).find((operand) => !operand.startsWith('['));
      if (missing) command.error(`error: missing ${missing}`);
      const most = operands.at(-1)?.includes('...') ? Infinity : operands.length;
      if (given.length > most) command.error(`error: unexpected argument '${given[operands.length]}'`);
      const source = await sourceOf(target, options);
      for (const warning of source.warnings()) warn(warning);
      const run = await load();
      await run(source, options, ...given);
    });
}

const vaultOption = (fallback = 'the first') =>
  new Option('--vault <id>', `one of the config file's vaults (default: ${fallback})`);
const agentOption = (help: string) => new Option('--agent <id>', help);
const sinceOption = () =>
  new Option('--since <time>', 'a local date and time, such as 2031-03-04T09:00, or an age, such as 2h').argParser(
    parseTime,
  );
const yesOption = () => new Option('--yes', 'do not ask before going on');
/** Whether anything follows the vault. */
const hasOperand = (command: Command): boolean => command.args.length > (command.opts().config === undefined ? 1 : 0);

vaultCommand('serve', [], 'serve over HTTP on 127.0.0.1', async () => (await import('./serve')).serve).option(
  '--port <number>',
  'in place of the port in the settings; 0 picks a free one',
  parsePort,
);

vaultCommand('stdio', [], 'serve MCP on standard input and output', async () => (await import('./serve')).stdio)
  .addOption(vaultOption())
  .addOption(agentOption("use this agent's rights (default: every scope, under the vault's rules)"));

program
  .command('bridge')
  .description('relay MCP on stdio to a running server, with the token in VAULT_GATE_TOKEN')
  .argument('<url>', "the server's MCP address")
  .action(async (url: string) => {
    const token = process.env.VAULT_GATE_TOKEN;
    if (!token) throw new Error("Set VAULT_GATE_TOKEN to the agent's token.");
    await (await import('../server/mcp/bridge')).runBridge(url, token);
  });

vaultCommand('token', [], 'print a new token', async () => (await import('./tokens')).token)
  .addOption(agentOption('the agent that it is for').makeOptionMandatory())
  .addOption(vaultOption())
  .addOption(
    new Option('--ttl <duration>', 'how long it lasts').argParser(parseDuration).default(parseDuration('90d'), '90d'),
  );

vaultCommand('revoke', [], "revoke all of an agent's tokens", async () => (await import('./tokens')).revoke)
  .addOption(agentOption('the agent').makeOptionMandatory())
  .addOption(vaultOption('all'));

vaultCommand(
  'explain',
  ['PATH'],
  'say what an agent may do at a path, and why',
  async () => (await import('./explain')).explain,
)
  .addOption(agentOption('the agent (default: trusted stdio)'))
  .addOption(vaultOption());

vaultCommand(
  'history',
  ['[CHANGE]'],
  "list changes, or show one's diff",
  async () => (await import('./review')).history,
)
  .addOption(agentOption("only this agent's changes"))
  .addOption(vaultOption());

vaultCommand(
  'undo',
  ['[CHANGE]'],
  "undo a change, or an agent's changes since a time",
  async () => (await import('./review')).undo,
)
  .addOption(agentOption('with --since: whose changes to undo'))
  .addOption(sinceOption())
  .option('--dry-run', 'with --since: only list the changes')
  .addOption(yesOption())
  .addOption(vaultOption())
  .hook('preAction', (command) => {
    const { agent, since, dryRun } = command.opts<{ agent?: string; since?: number; dryRun?: boolean }>();
    const valid = hasOperand(command)
      ? (since ?? agent ?? dryRun) === undefined
      : since !== undefined && agent !== undefined;
    if (!valid) command.error('error: give either a CHANGE, or both --agent and --since');
  });

vaultCommand(
  'seen',
  ['[PATH]'],
  'list the notes that agents read and changed',
  async () => (await import('./review')).seen,
)
  .addOption(agentOption("only this agent's"))
  .addOption(sinceOption())
  .addOption(vaultOption());

vaultCommand('review', [], 'show what waits, by note', async () => (await import('./proposals')).draft)
  .addOption(agentOption("only this agent's draft"))
  .addOption(vaultOption());

vaultCommand(
  'proposals',
  ['[PROPOSAL]'],
  "list waiting proposals, or show one's diff",
  async () => (await import('./proposals')).proposals,
)
  .addOption(agentOption("only this agent's"))
  .addOption(vaultOption());

function answerCommand(name: 'accept' | 'reject', summary: string): Command {
  return vaultCommand(name, ['[PROPOSAL...]'], summary, async () => (await import('./proposals'))[name])
    .addOption(new Option('--all', 'all that wait').conflicts('note'))
    .option('--note <path>', 'those that touch this note')
    .addOption(agentOption("with --all or --note: only this agent's"))
    .addOption(yesOption())
    .addOption(vaultOption())
    .hook('preAction', (command) => {
      const { all, note, agent } = command.opts<{ all?: boolean; note?: string; agent?: string }>();
      const valid = hasOperand(command) ? (all ?? note ?? agent) === undefined : (all ?? note) !== undefined;
      if (!valid) command.error('error: give either a PROPOSAL, or --all or --note');
    });
}

answerCommand('accept', "apply proposals, each agent's as one change");
answerCommand('reject', 'discard proposals, and those that build on them').option(
  '--reason <words>',
  'tell the agent why',
);

vaultCommand(
  'held',
  ['[NOTICE]'],
  'list the files that are held because they seem to be hidden ones, or answer for a notice or a path',
  async () => (await import('./held')).held,
)
  .addOption(new Option('--keep-hidden', 'add rules that hide them').conflicts('show'))
  .option('--show', 'let agents see them')
  .addOption(vaultOption());

vaultCommand(
  'moved',
  ['FOLDER'],
  "answer for an agent's folder that seems to have been renamed",
  async () => (await import('./held')).moved,
)
  .addOption(new Option('--to <path>', 'point the rules that name it there').conflicts('dismiss'))
  .option('--dismiss', 'leave the rules as they are')
  .addOption(vaultOption());

program
  .command('model')
  .description('download the default model for search by meaning, and print its folder')
  .argument('[vault]', "a vault's folder (default: for all of your vaults)")
  .option('--config <file>', 'a config file, which may name a state folder of its own')
  .addOption(configDirOption())
  .action(async (vault: string | undefined, options: SourceOptions, command: Command) => {
    if (vault !== undefined && options.config !== undefined) command.error(`error: unexpected argument '${vault}'`);
    const target = options.config ?? vault;
    await (await import('./model')).model(target === undefined ? undefined : await sourceOf(target, options));
  });

vaultCommand(
  'restore',
  [],
  "put back the plugin's last good settings",
  async () => (await import('./restore')).restore,
).option('--discard', "go on without them: with another computer's settings or, if the file is lost, with none");

program
  .command('install')
  .description('copy the plugin into a vault, keeping its settings')
  .argument('<vault>', "the vault's folder")
  .addOption(configDirOption())
  .action(async (vault: string, options: { configDir?: string }) => {
    (await import('./install')).install(vault, options.configDir);
  });

// A reader such as `head` may leave before the output ends.
process.stdout.on('error', (error) => {
  if (systemCode(error) !== 'EPIPE') throw error;
});

function report(error: unknown): void {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : USAGE_EXIT;
  } else {
    warn(`error: ${inDetail(error)}`);
    process.exitCode = 1;
  }
}

if (isMainThread) program.parseAsync().catch(report);
else void import('./model-thread').then(({ runModelThread }) => runModelThread());
