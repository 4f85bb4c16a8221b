import { setTimeout } from 'node:timers/promises';
import { StandIn } from './stand-in';

/** Serves `root` with the plugin's own settings there, until a signal comes or, with IPC, the parent goes away. */
export async function serve(root: string, build: string, checks: boolean): Promise<void> {
  const standIn = new StandIn(root, { build, lag: 50 });
  standIn.launch();
  const quit = (code: number): void => void standIn.quit().then(() => process.exit(code));
  for (const event of ['SIGINT', 'SIGTERM', 'disconnect']) process.once(event, () => quit(0));

  while (!standIn.owner || ['starting', 'stopped'].includes(standIn.owner.snapshot().server.state)) await setTimeout(2);
  const { owner } = standIn;
  const { server, agents } = owner.snapshot();
  if (server.state !== 'serving') {
    console.error('message' in server ? server.message : server.state);
    return quit(1);
  }
  if (checks) {
    console.log((await owner.checkInstallation()).text);
    return quit(0);
  }
  for (const { id } of agents.filter((agent) => agent.id !== 'anonymous')) {
    console.log(`token ${id} ${(await owner.issueToken(id, 1)).token}`);
  }
  console.log(`listening on ${new URL(server.url).origin}`);
}
