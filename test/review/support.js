import fs from 'node:fs';
import path from 'node:path';
import { readFiles, writeFiles } from '../support/folders';
import { openGate } from '../support/gate';

export const TEN = Array.from({ length: 10 }, (_, i) => `line ${i}\n`).join('');

/** A vault with the agents `helper`, with `rights`, and `other`; and what its owner does outside the gate. */
export function openVault(files, rights = {}, options = {}) {
  const agents = [
    { id: 'helper', scopes: ['*'], ...rights },
    { id: 'other', scopes: ['*'], ...options.other },
  ];
  const opened = openGate({ files, settings: { agents, ...options.settings }, approvalWaitMs: 0, ...options.gate });
  const { gate, root } = opened;
  const at = (name) => path.join(root, name);
  const changed = (...names) => names.forEach((name) => gate.catalogue.stale(name));
  const owner = {
    write(name, text) {
      writeFiles(root, { [name]: text });
      changed(name);
    },
    edit: (name, change) => owner.write(name, change(fs.readFileSync(at(name), 'utf8'))),
    /** Puts a new file in the old one's place, as some editors do to save. */
    replace(name, text) {
      fs.writeFileSync(at('.saving'), text);
      fs.renameSync(at('.saving'), at(name));
      changed(name);
    },
    rename(from, to) {
      fs.mkdirSync(path.dirname(at(to)), { recursive: true });
      fs.renameSync(at(from), at(to));
      changed(from, to);
    },
    remove(name) {
      fs.rmSync(at(name));
      changed(name);
    },
  };
  const waiting = () => gate.review.proposals().flatMap(({ id, kind }) => (kind === 'ask' ? id : []));
  return { ...opened, review: gate.review, owner, waiting, files: () => readFiles(root) };
}

export const openAsking = (files, rights, options) =>
  openVault(files, { ask: ['write', 'delete', 'bulk', 'execute'], ...rights }, options);
