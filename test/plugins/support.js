import fs from 'node:fs';
import path from 'node:path';
import { openGate } from '../support/gate';

/** Tuesday, 4 March 2031, at half past nine. */
export const NOW = new Date(2031, 2, 4, 9, 30).getTime();

/** The files of plugins that are installed and on, from their settings by id. */
export function plugins(settingsById) {
  const files = Object.entries(settingsById).flatMap(([id, settings]) => [
    [`.obsidian/plugins/${id}/manifest.json`, JSON.stringify({ id })],
    [`.obsidian/plugins/${id}/data.json`, JSON.stringify(settings)],
  ]);
  return {
    '.obsidian/community-plugins.json': JSON.stringify(Object.keys(settingsById)),
    ...Object.fromEntries(files),
  };
}

export const tasksPlugin = (settings = {}) => plugins({ 'obsidian-tasks-plugin': settings });

/** A gate at `NOW` whose agent may read and change notes, but not write code. */
export function openVault(files, { acl, agents = [], ...options } = {}) {
  const helper = { id: 'helper', scopes: ['read', 'write', 'delete', 'bulk'] };
  const vault = openGate({ files, now: () => NOW, settings: { acl, agents: [helper, ...agents] }, ...options });
  const file = (name) => path.join(vault.root, name);
  return { ...vault, text: (name) => fs.readFileSync(file(name), 'utf8'), has: (name) => fs.existsSync(file(name)) };
}

export const fence = (info, body) => `\`\`\`${info}\n${body}\n\`\`\`\n`;
