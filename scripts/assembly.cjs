const { execFileSync } = require('node:child_process');
const { createHash } = require('node:crypto');
const fs = require('node:fs');
const path = require('node:path');

const compiler = require.resolve('assemblyscript/package.json');
const OPTIONS = ['-O3', '--noAssert', '--runtime', 'stub', '--enable', 'simd'];

/** A CommonJS module that gives `source`, in AssemblyScript, as WebAssembly in base64. The compiler runs once for each text. */
function compile(source) {
  const hash = createHash('sha256').update(`${require(compiler).version} ${OPTIONS} ${source}`);
  const folder = path.join(path.dirname(compiler), '../.cache/assembly');
  const compiled = path.join(folder, `${hash.digest('hex')}.wasm`);
  if (!fs.existsSync(compiled)) {
    const draft = `draft-${process.pid}`;
    fs.mkdirSync(folder, { recursive: true });
    fs.writeFileSync(path.join(folder, `${draft}.ts`), source);
    const asc = path.join(path.dirname(compiler), 'bin/asc.js');
    execFileSync(process.execPath, [asc, `${draft}.ts`, '-o', `${draft}.wasm`, ...OPTIONS], { cwd: folder });
    fs.renameSync(path.join(folder, `${draft}.wasm`), compiled);
    fs.rmSync(path.join(folder, `${draft}.ts`));
  }
  return `module.exports = "${fs.readFileSync(compiled, 'base64')}";`;
}

module.exports = { compile, process: (source) => ({ code: compile(source) }) };
