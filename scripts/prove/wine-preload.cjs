// Jest's resolver and esbuild are native code that Wine 8 cannot load. Node's resolver and esbuild-wasm stand in.
const fs = require('node:fs');
const path = require('node:path');

class ResolverFactory {
  cloneWithOptions = () => this;
  clearCache() {}

  sync(folder, request) {
    for (const name of [request, ...['.ts', '/index.ts'].map((end) => path.resolve(folder, request + end))]) {
      try {
        return { path: require.resolve(name, { paths: [folder] }) };
      } catch {
        // It may be the next.
      }
    }
    return { error: `Cannot find module '${request}'` };
  }
}

function standIn(name, exports) {
  const id = require.resolve(name);
  require.cache[id] = { id, filename: id, loaded: true, exports };
}

standIn('unrs-resolver', { ResolverFactory });
standIn('esbuild', require(process.env.ESBUILD_WASM));

// Wine reports success for a symbolic link that it has not made. A test that needs one then fails by saying so.
const { symlinkSync } = fs;
fs.symlinkSync = (target, link, type) => {
  symlinkSync(target, link, type);
  if (!fs.lstatSync(link, { throwIfNoEntry: false })) throw new Error('ENOTSUP: no symlink was made');
};
