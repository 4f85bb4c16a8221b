// Jest's resolver and esbuild are native code that Wine 8 cannot load. Node's resolver and esbuild-wasm stand in.
const path = require('node:path');

class ResolverFactory {
  cloneWithOptions = () => this;
  clearCache() {}

  sync(folder, request) {
    for (const name of [request, path.resolve(folder, `${request}.ts`)]) {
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
