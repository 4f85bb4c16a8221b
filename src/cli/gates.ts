import { join } from 'node:path';
import type { Host } from '../base/host';
import { pdfPages } from '../base/pdf';
import type { OpenModel, Places } from '../embedding/model';
import { Gate } from '../gate/gate';
import { sharedModelsDir } from '../state/location';
import type { ConfiguredVault } from './settings-source';

export function openGate(vault: ConfiguredVault): Gate {
  const { id, name, root, stateDir, configDir, policy } = vault;
  const openModel: OpenModel = async (...args) => {
    const { modelOpener } = await import('../embedding/model');
    return modelOpener(placesOf(vault), (await import('./model-thread')).withSecondThread)(...args);
  };
  return new Gate({ id, name, root, stateDir, loadPolicy: policy, host: { configDir, pdfText }, openModel });
}

/** A server never downloads by itself. */
function placesOf({ stateDir, base, modelsDir }: ConfiguredVault): Places {
  return { stateDir, base, models: [modelsDir, sharedModelsDir()], downloadCommand: 'vault-gate model' };
}

export async function withGate<Result>(
  vault: ConfiguredVault,
  work: (gate: Gate) => Result | Promise<Result>,
): Promise<Result> {
  const gate = openGate(vault);
  try {
    return await work(gate);
  } finally {
    await gate.close();
  }
}

/** Where the build puts the character maps that Chinese, Japanese and Korean fonts need. */
const CHARACTER_MAPS = { cMapUrl: `${join(__dirname, 'cmaps')}/`, cMapPacked: true };

const pdfText: Host['pdfText'] = async (bytes, first, enough) => {
  const { getDocumentProxy } = await import('unpdf');
  // PDF.js takes the buffer for itself, and its warnings would land in the MCP stream on standard output.
  const document = await getDocumentProxy(new Uint8Array(bytes), {
    verbosity: 0,
    isEvalSupported: false,
    ...CHARACTER_MAPS,
  });
  try {
    return await pdfPages(document, first, enough);
  } finally {
    await document.loadingTask.destroy();
  }
};
