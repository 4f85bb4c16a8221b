import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import type { ScratchFolder } from '../../disk/scratch';
import type { Gate } from '../../gate/gate';
import { CheckFailure, type Probe, type ProbeEditor } from './probe';

export const CHECK_AGENT = 'check';
const TOKEN_MS = 60_000;
const REPLY_MS = 5000;
const PDF_TEXT = 'Vault Gate reads PDFs';

interface CheckContext {
  /** Serves the scratch folder alone. */
  gate: Gate;
  folder: ScratchFolder;
  probe: Probe;
  /** The gate's MCP address at the vault's own port, while that is served. */
  url: string | undefined;
}

/** Each step makes its own files, so that one failure does not cause the next. It may give a remark. */
export const STEPS: [name: string, run: (context: CheckContext) => Promise<string | void>][] = [
  ['Write a note, and undo a change', write],
  ['Change a note that holds unsaved typing', editOpenNote],
  ['Rename an open note', rename],
  ['Move a note to the trash', trash],
  ['Notice a change by another program', watch],
  ['Read a PDF', readPdf],
  ['Connect with a token', connect],
];

function expect(holds: boolean, otherwise: string): asserts holds {
  if (!holds) throw new CheckFailure(otherwise);
}

async function call({ gate }: CheckContext, tool: string, args: object): Promise<Record<string, unknown>> {
  const { json, text, isError } = await gate.call(gate.localCaller(CHECK_AGENT), tool, args);
  const reply: Record<string, unknown> = { ...json, text };
  expect(!isError, `The ${tool} call was refused: ${String(reply.message)}`);
  return reply;
}

async function create(context: CheckContext, path: string, content: string): Promise<void> {
  const { folder, probe } = context;
  await call(context, 'write', { path, content });
  expect(folder.read(path) === content, 'A new note does not hold what was written.');
  expect(await probe.until(() => probe.isListed(`${folder.name}/${path}`)), 'Obsidian does not list a new note.');
}

async function withEditor<Result>(
  { folder, probe }: CheckContext,
  path: string,
  work: (editor: ProbeEditor) => Promise<Result>,
): Promise<Result> {
  const editor = await probe.edit(`${folder.name}/${path}`);
  try {
    return await work(editor);
  } finally {
    editor.close();
  }
}

async function write(context: CheckContext): Promise<void> {
  const [path, content] = ['Café.md', 'One\r\n'];
  await create(context, path, content);
  const { change } = await call(context, 'append', { path, content: 'Two' });
  expect(/^One\r\n.*Two/s.test(context.folder.read(path) ?? ''), 'An append did not reach the disk.');
  await call(context, 'undo', { change });
  expect(context.folder.read(path) === content, 'Undo did not bring the earlier text back.');
}

async function editOpenNote(context: CheckContext): Promise<string | undefined> {
  const path = 'Open.md';
  await create(context, path, 'First\n');
  return withEditor(context, path, async (editor) => {
    const hasAll = (note = ''): boolean => /^Typed\nFirst\n+Added\n?$/.test(note);
    editor.type('Typed\n');
    await call(context, 'append', { path, content: 'Added' });
    expect(hasAll(context.folder.read(path)), 'The note on disk lacks the typing or the change.');
    expect(await context.probe.until(() => hasAll(editor.text())), 'The editor does not show the change.');
    return editor.reportsTyping ? undefined : 'Editors do not say when they hold typing, so all are saved.';
  });
}

async function rename(context: CheckContext): Promise<void> {
  const { folder, probe } = context;
  await create(context, 'Before.md', 'Moving\n');
  await create(context, 'Linking.md', '[[Before]]\n');
  await withEditor(context, 'Before.md', async (editor) => {
    await call(context, 'move', { from: 'Before.md', to: 'After.md' });
    expect(await probe.until(() => editor.path() === `${folder.name}/After.md`), 'The tab did not follow the note.');
  });
  expect(folder.read('Linking.md') === '[[After]]\n', 'A link to the note was not repaired.');
  await call(context, 'move', { from: 'After.md', to: 'AFTER.md' });
  const names = folder.names().filter((name) => name.toUpperCase() === 'AFTER.MD');
  expect(names.join() === 'AFTER.md', 'A change of letter case alone did not rename the note.');
}

async function trash(context: CheckContext): Promise<void> {
  const { folder, probe } = context;
  const path = `${folder.name}.md`;
  await create(context, path, 'Going\n');
  await call(context, 'delete', { path });
  expect(folder.read(path) === undefined && folder.trashed().length > 0, 'The note is not in the vault’s trash.');
  expect(await probe.until(() => !probe.isListed(`${folder.name}/${path}`)), 'Obsidian still lists the note.');
}

async function watch(context: CheckContext): Promise<void> {
  const { folder, probe } = context;
  const isFound = async () => JSON.stringify(await call(context, 'list', {})).includes('Outside.md');
  await isFound();
  folder.write('Outside.md', 'From elsewhere\n');
  expect(await probe.until(() => probe.isListed(`${folder.name}/Outside.md`)), 'Obsidian did not notice the file.');
  expect(await probe.until(isFound), 'Vault Gate’s own watcher did not notice the file.');
}

async function readPdf(context: CheckContext): Promise<void> {
  const content = `BT /F 12 Tf 20 100 Td (${PDF_TEXT}) Tj ET`;
  const objects = [
    '<< /Type /Catalog /Pages 2 0 R >>',
    '<< /Type /Pages /Count 1 /Kids [3 0 R] >>',
    '<< /Type /Page /Parent 2 0 R /MediaBox [0 0 300 200] /Resources << /Font << /F 4 0 R >> >> /Contents 5 0 R >>',
    '<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>',
    `<< /Length ${content.length} >>\nstream\n${content}\nendstream`,
  ];
  // PDF.js works out the cross-reference table that this leaves out.
  const body = objects.map((object, index) => `${index + 1} 0 obj\n${object}\nendobj\n`).join('');
  context.folder.write('Sample.pdf', `%PDF-1.4\n${body}trailer\n<< /Root 1 0 R >>\n%%EOF\n`);
  const { text } = await call(context, 'read', { path: 'Sample.pdf' });
  expect(String(text).includes(PDF_TEXT), 'The text of the PDF was not found.');
}

async function connect({ gate, url }: CheckContext): Promise<void> {
  expect(url !== undefined, 'Vault Gate is not serving.');
  const { token, info } = await gate.tokens.issue(CHECK_AGENT, ['*'], TOKEN_MS);
  expect((await listTools(url, token)).body.includes('"vault_info"'), 'A good token did not get the list of tools.');
  gate.tokens.revoke(info.id);
  expect((await listTools(url, token)).status === 401, 'A revoked token was not refused.');
}

function listTools(url: string, token: string): Promise<{ status?: number; body: string }> {
  const headers = { Authorization: `Bearer ${token}`, 'Content-Type': 'application/json' };
  return new Promise((resolve, reject) => {
    const fail = () => reject(new CheckFailure('The port gave no answer. A firewall may block it.'));
    const sent = request(url, { method: 'POST', agent: false, headers, timeout: REPLY_MS }, (response) => {
      text(response).then((body) => resolve({ status: response.statusCode, body }), fail);
    });
    sent.on('error', fail).on('timeout', () => sent.destroy());
    sent.end(JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/list' }));
  });
}
