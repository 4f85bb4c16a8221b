// An ESLint rule against circles of imports among the files, and among the folders, of src/. Imports of types count.
import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import ts from 'typescript';

const SRC = fileURLToPath(new URL('../src', import.meta.url));

const folderOf = (file) => file.split(path.sep)[0];
const targetOf = (file, source) => (source.startsWith('.') ? `${path.join(path.dirname(file), source)}.ts` : undefined);

/** What each file, and each folder, imports. */
function readImports() {
  const imports = new Map();
  const add = (from, to) => from !== to && imports.set(from, (imports.get(from) ?? new Set()).add(to));
  for (const file of fs.readdirSync(SRC, { recursive: true }).filter((name) => name.endsWith('.ts'))) {
    for (const { fileName } of ts.preProcessFile(fs.readFileSync(path.join(SRC, file), 'utf8')).importedFiles) {
      const target = targetOf(file, fileName);
      if (!target) continue;
      add(file, target);
      add(folderOf(file), folderOf(target));
    }
  }
  return imports;
}

let imports;

/** A chain of imports from `from` to `to`, if there is one. */
function chain(from, to) {
  imports ??= readImports();
  const chains = new Map([[from, [from]]]);
  for (const [at, steps] of chains) {
    for (const next of imports.get(at) ?? []) if (!chains.has(next)) chains.set(next, [...steps, next]);
  }
  return from === to ? undefined : chains.get(to);
}

export const noCircle = {
  meta: { type: 'problem', schema: [] },
  create(context) {
    const file = path.relative(SRC, context.filename);
    const check = ({ source }) => {
      const target = source && targetOf(file, source.value);
      const circle = target && (chain(target, file) ?? chain(folderOf(target), folderOf(file)));
      if (circle) context.report({ node: source, message: `This closes a circle: ${circle.join(' -> ')}.` });
    };
    return { ImportDeclaration: check, ExportNamedDeclaration: check, ExportAllDeclaration: check };
  },
};
