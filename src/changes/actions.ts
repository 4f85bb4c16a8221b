import { GateError, notFound } from '../base/errors';
import { requireApp, type HostApp } from '../base/host';
import type { VisibleFiles } from '../index/visible-files';
import type { Action } from '../journal/change';
import type { Call } from '../policy/call';
import { aclDenied } from '../policy/rights';

/** Throws unless the caller may make Obsidian do this now. Gives the function that does it. */
export function checkAction(
  parts: { files: VisibleFiles; app?: HostApp },
  { access, settings }: Pick<Call, 'access' | 'settings'>,
  action: Action,
): () => Promise<void> | void {
  const app = requireApp(parts.app, action.kind === 'open' ? 'open' : 'run_command');
  if (action.kind === 'open') {
    const found = parts.files.open(access, action.path);
    if (!('opened' in found)) throw notFound(action.path, found.denial);
    const scope = 'execute:open';
    if (!access.grants(scope, action.path)) throw aclDenied('open', action.path, { kind: 'scope-withheld', scope });
    return () => app.open(found.file.path);
  }
  const name = JSON.stringify(action.id);
  if (!settings.commands.includes(action.id)) {
    const message = `The owner has not allowed the command ${name}. Call run_command without id for the list.`;
    throw Object.assign(new GateError('forbidden', message), { denial: { kind: 'command-not-listed' } });
  }
  return () => {
    if (!app.runCommand(action.id))
      throw new GateError('conflict', `The command ${name} is missing or cannot run just now.`);
  };
}
