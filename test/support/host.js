/** An Obsidian with no editor open that lists no file, so that the gate moves files itself. It notes what it was asked. */
export function standInApp() {
  const app = {
    active: undefined,
    asked: [],
    saveEditors: async () => undefined,
    written: async () => undefined,
    settle: async () => undefined,
    isBeingFilledIn: () => false,
    templaterRunsOnNewNotes: () => undefined,
    rename: async () => false,
    trash: async () => false,
    activePath: () => app.active,
    open: async (path) => void app.asked.push(`open ${path}`),
    commandName: (id) => (id.startsWith('app:') ? `Command ${id}` : undefined),
    runCommand: (id) => app.asked.push(`run ${id}`) > 0,
  };
  return app;
}

/** Reads a stand-in for a PDF: UTF-8 text with a form feed between pages. One with a NUL is damaged. */
export async function standInPdfText(bytes, first) {
  if (bytes.includes(0)) throw new Error('Invalid PDF structure.');
  const pages = Buffer.from(bytes).toString().split('\f');
  return { pageCount: pages.length, pages: pages.slice(first - 1) };
}
