import { GateError, notFound } from '../base/errors';
import { diskSource, openVisible } from '../index/open-file';
import type { Action } from '../journal/change';
import { aclDenied } from '../policy/rights';
import { awaitOwner, mustAsk, NO_PLAN, propose, type Pending } from './asking';
import { appOf, type Call } from './call';

type Actor = Pick<Call, 'vault' | 'access' | 'settings'>;

/** What a caller can make Obsidian itself do. */
export class Actions {
  readonly #call: Call;

  constructor(call: Call) {
    this.#call = call;
  }

  /** The commands that the owner listed and that exist. */
  commands(): { id: string; name: string }[] {
    const app = appOf(this.#call, 'run_command');
    return this.#call.settings.commands.flatMap((id) => {
      const name = app.commandName(id);
      return name === undefined ? [] : { id, name };
    });
  }

  /** Undefined once it is done. */
  async perform(action: Action): Promise<Pending | undefined> {
    const call = this.#call;
    const { scopes } = call.operation;
    const perform = checkAction(call, action);
    if (mustAsk(call, scopes)) {
      const answer = await awaitOwner(call, await propose(call, { scopes: [...scopes], action }, NO_PLAN));
      return 'status' in answer ? answer : undefined;
    }
    call.confirm();
    call.trace.acted = true;
    await perform();
    return undefined;
  }
}

/** Throws unless the actor may do this now; gives the function that does it. */
export function checkAction(actor: Actor, action: Action): () => Promise<void> | void {
  const { vault, access, settings } = actor;
  const app = appOf(actor, action.kind === 'open' ? 'open' : 'run_command');
  if (action.kind === 'open') {
    const found = openVisible(diskSource(vault.disk), vault.catalogue.tables, access, action.path);
    if (!('opened' in found)) throw notFound(action.path, found.denial);
    if (!access.grants('execute:open', action.path))
      throw aclDenied('open', action.path, 'a rule withholds execute:open');
    return () => app.open(found.file.path);
  }
  const name = JSON.stringify(action.id);
  if (!settings.commands.includes(action.id)) {
    throw new GateError(
      'forbidden',
      `The owner has not allowed the command ${name}. Call run_command without id for the list.`,
    );
  }
  return () => {
    if (!app.runCommand(action.id))
      throw new GateError('conflict', `The command ${name} is missing or cannot run just now.`);
  };
}
