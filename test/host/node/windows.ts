import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { installDomHelpers } from '../ui/index';

export type DomWindow = Window & typeof globalThis;

export const requirePackage = createRequire(__filename);

let windows: { main: DomWindow; settings: DomWindow } | undefined;

/** The main window and the one that the settings open in. Every vault in this process shares them. */
export function openWindows(): { main: DomWindow; settings: DomWindow } {
  if (windows) return windows;
  const { JSDOM } = requirePackage('jsdom') as { JSDOM: new (html: string, options: object) => { window: DomWindow } };
  const open = (): DomWindow => new JSDOM('', { url: 'http://localhost/', pretendToBeVisual: true }).window;
  windows = { main: open(), settings: open() };
  Object.assign(windows.main, { loadPdfJs });
  Object.assign(globalThis, { window: windows.main, document: windows.main.document });
  focus(windows.main);
  return windows;
}

/** PDF.js, with its character maps at the address at which Obsidian serves them, and at no other. */
async function loadPdfJs(): Promise<unknown> {
  const pdfJs = await (requirePackage('unpdf') as typeof import('unpdf')).getResolvedPDFJS();
  const maps = join(dirname(requirePackage.resolve('pdfjs-dist/package.json')), 'cmaps');
  return {
    getDocument: ({ cMapUrl, ...options }: { cMapUrl?: string }) =>
      pdfJs.getDocument({ ...options, cMapUrl: cMapUrl === '/lib/pdfjs/cmaps/' ? `${maps}/` : undefined }),
  };
}

/** Dialogs and notices open in the window that has the focus. */
export function focus(window: DomWindow): void {
  installDomHelpers(window);
  const active = { activeWindow: window, activeDocument: window.document };
  Object.assign(globalThis, active);
  Object.assign(globalThis.window, active);
}
