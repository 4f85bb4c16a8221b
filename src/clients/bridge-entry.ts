import { messageOf } from '../base/errors';
import { runBridge } from '../server/mcp/bridge';

// Claude Desktop loads this file through a host script of its own, so it runs on load and takes no arguments.
runBridge(process.env.VAULT_GATE_URL ?? '', process.env.VAULT_GATE_TOKEN).catch((error: unknown) => {
  process.stderr.write(`${messageOf(error)}\n`);
  process.exitCode = 1;
});
