import * as z from 'zod';
import { GateError, invalidArgument } from '../base/errors';
import { runPaced } from '../base/pace';
import { extensionOf, invalidPath } from '../base/paths';
import { findFrontmatter, keepingProperties, readProperties } from '../markdown/frontmatter';
import { startWith } from '../markdown/template';
import { pathArgument } from './arguments';
import { changeArguments, defineChange } from './change-tool';
import { createShown } from './extensions';

const input = z.object({
  path: pathArgument.describe('With its extension, such as .md; or @daily'),
  content: z.string().optional(),
  template: z.string().optional().describe('Its name or path, or "" for none; content follows it'),
  encoding: z.enum(['utf8', 'base64']).optional(),
  ...changeArguments,
});

export const write = defineChange({
  name: 'write',
  description:
    'Create a file, with its folders. To replace one, pass the revision from read as if_revision. Every changing tool refuses a stale if_revision, and with dry_run only shows a diff.',
  scopes: ['write:notes'],
  input,
  async stage(edits, args) {
    const { content, template, encoding, if_revision: revision } = args;
    if (content === undefined && template === undefined) throw invalidArgument('The argument content is required.');
    if (encoding === 'base64' && template !== undefined)
      throw invalidArgument('template does not go with base64 content.');
    const path = encoding ? edits.path(args.path) : edits.filePath(args.path);
    const file = revision === undefined && edits.isDropBox(path) ? undefined : edits.openIfThere(path, revision);
    if (file && revision === undefined) {
      const remedy = 'To replace it, read it and pass its revision as if_revision; or use append or edit.';
      throw new GateError('conflict', `${JSON.stringify(path)} already exists. ${remedy}`);
    }
    if (!file && /[\\/]$/.test(args.path))
      throw invalidPath('Name a file, not a folder. Writing a file makes the folders above it.');
    const isBase64 = encoding === 'base64';
    const { text, ...start } = await edits.template(path, template ?? (file || isBase64 ? '' : undefined));
    let bytes = isBase64 ? fromBase64(content ?? '') : await runPaced(startWith(text, content ?? ''));
    if (file && typeof bytes === 'string') {
      const old = await file.readText();
      bytes = inStyleOf(old, bytes);
      if (extensionOf(path) === 'md') keepingProperties(old, bytes);
    }
    // Templates and notes in the making may have such properties, so this is no refusal.
    const fault = typeof bytes === 'string' && extensionOf(path) === 'md' ? propertiesFault(bytes) : undefined;
    const facts = { ...start, properties_error: fault };
    if (file) return { path, revision: await edits.update(file, bytes), ...facts };
    return { path, revision: await (encoding ? edits.create(path, bytes) : createShown(edits, path, bytes)), ...facts };
  },
});

function propertiesFault(text: string): string | undefined {
  const frontmatter = findFrontmatter(text);
  return frontmatter && readProperties(text, frontmatter).error;
}

function fromBase64(text: string): Buffer {
  const bytes = Buffer.from(text, 'base64');
  // Node skips invalid characters, so the bytes are encoded again and compared.
  if (bytes.toString('base64').replaceAll('=', '') === text.replace(/[\s=]/g, '')) return bytes;
  throw invalidArgument('content is not valid base64.');
}

/** Replacing a file's text keeps its BOM, and its CRLF where it had no other line ending and the new text has none. */
function inStyleOf(old: string, text: string): string {
  const isCrlf = old.includes('\r\n') && !/(?<!\r)\n/.test(old);
  const lines = isCrlf && !text.includes('\r') ? text.replaceAll('\n', '\r\n') : text;
  return old.startsWith('\uFEFF') && !text.startsWith('\uFEFF') ? `\uFEFF${lines}` : lines;
}
