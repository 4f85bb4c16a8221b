// Disks that we cannot have here, made by patching `fs` to answer as the cited source says.
import fs from 'node:fs';
import path from 'node:path';

export const systemError = (code) => Object.assign(new Error(code), { code });

/** Replaces `fs[name]` until `jest.restoreAllMocks()`. `wrapper` gets the earlier function first. */
export function patch(name, wrapper, holder = fs) {
  const earlier = jest.isMockFunction(holder[name]) ? holder[name].getMockImplementation() : holder[name];
  const { native } = holder[name];
  const spy = jest.spyOn(holder, name).mockImplementation((...args) => wrapper(earlier, ...args));
  if (native) spy.native = native;
}

/** Like macOS and Windows, which have no /proc. Gives the path of each open descriptor. */
function withoutProc() {
  const paths = new Map();
  patch('existsSync', (real, file) => file !== '/proc/self/fd' && real(file));
  patch('openSync', (real, file, ...rest) => {
    const fd = real(file, ...rest);
    paths.set(fd, String(file));
    return fd;
  });
  patch('open', (real, file, ...rest) =>
    real(file, ...rest.slice(0, -1), (error, fd) => (paths.set(fd, String(file)), rest.at(-1)(error, fd))),
  );
  return paths;
}

/** `change(stats, how, file)` gives the fields to replace, for what lies in `root`. */
function patchStats(root, paths, change) {
  for (const how of ['statSync', 'lstatSync', 'fstatSync']) {
    patch(how, (real, target, options) => {
      const [stats, file] = [real(target, options), paths.get(target) ?? String(target)];
      if (!stats || !file.startsWith(root)) return stats;
      const exact = options?.bigint ? stats : real(target, { bigint: true });
      for (const [field, value] of Object.entries(change(exact, how, file)))
        stats[field] = options?.bigint ? BigInt(value) : Number(value);
      return stats;
    });
  }
}

/** Reading a file for which `blocks` holds takes `ms`. Gives the files that were so read on the main thread. */
function patchReads(paths, blocks, ms, done = () => undefined) {
  const onMainThread = [];
  patch('readSync', (real, fd, ...rest) => {
    if (blocks(paths.get(fd))) {
      onMainThread.push(paths.get(fd));
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
    }
    return real(fd, ...rest);
  });
  patch('read', (real, fd, ...rest) =>
    blocks(paths.get(fd)) ? setTimeout(() => (done(paths.get(fd)), real(fd, ...rest)), ms) : real(fd, ...rest),
  );
  return onMainThread;
}

const notesIn = (root) =>
  fs.readdirSync(root, { recursive: true }).flatMap((name) => (name.endsWith('.md') ? [path.join(root, name)] : []));

const DISKS = {
  'an ordinary disk with no /proc': () => undefined,

  // https://github.com/nodejs/node/issues/12737: OneDrive's files and folders are reparse points, as links are.
  'OneDrive, where a listing calls everything a link'(root) {
    const asLink = { isFile: () => false, isDirectory: () => false, isSymbolicLink: () => true };
    patch('readdirSync', (real, folder, options) => {
      const listed = real(folder, options);
      const lies = options?.withFileTypes && !options.recursive && folder.startsWith(root);
      return lies ? listed.map((entry) => Object.assign(entry, asLink)) : listed;
    });
  },

  // https://github.com/atomantic/PortOS/issues/3706: an evicted file has a size and no blocks, and its first read waits.
  'iCloud, with every note evicted'(root, paths, ms = 30) {
    const evicted = new Set(notesIn(root));
    patchStats(root, paths, (_stats, _how, file) => (evicted.has(file) ? { blocks: 0 } : {}));
    const isEvicted = (file) => evicted.has(file);
    return { evicted, onMainThread: patchReads(paths, isEvicted, ms, (file) => evicted.delete(file)) };
  },

  // https://nodejs.org/en/learn/manipulating-files/working-with-different-filesystems: no field of a stat is certain.
  'a drive on which no file has blocks': (root, paths) => patchStats(root, paths, () => ({ blocks: 0 })),

  'a drive that keeps no creation times': (root, paths) =>
    patchStats(root, paths, () => ({ birthtimeNs: 0, birthtimeMs: 0 })),

  // https://github.com/libuv/libuv/pull/4698: by name the volume's number has 64 bits, and by descriptor 32.
  'Windows with libuv 1.49, where lstat and fstat differ in dev': (root, paths) =>
    patchStats(root, paths, ({ dev }, how) => (how === 'fstatSync' ? {} : { dev: dev + (77n << 32n) })),

  // https://github.com/nodejs/node/issues/12115: as doubles, the numbers of neighbouring files are equal.
  'NTFS, with inodes beyond a double': (root, paths) =>
    patchStats(root, paths, ({ ino }) => ({ ino: (1n << 63n) + (ino % (1n << 32n)) })),

  // The guide above: USB and network drives may have no inodes.
  'a drive whose inodes are all 0': (root, paths) => patchStats(root, paths, () => ({ ino: 0 })),
  'a drive that makes up an inode for each question'(root, paths) {
    let next = 1;
    patchStats(root, paths, () => ({ ino: next++ }));
  },

  // The same guide: HFS+ stores every name in NFD, and finds it by either form.
  'HFS+, which stores names in NFD'(root) {
    const decomposed = (arg) => (typeof arg === 'string' && arg.startsWith(root) ? arg.normalize('NFD') : arg);
    for (const file of fs.readdirSync(root, { recursive: true }).sort())
      fs.renameSync(
        path.join(root, path.dirname(file).normalize('NFD'), path.basename(file)),
        decomposed(path.join(root, file)),
      );
    const names = ['openSync', 'open', 'existsSync', 'statSync', 'lstatSync', 'readdirSync', 'renameSync', 'watch'];
    for (const name of [...names, 'mkdirSync', 'rmdirSync', 'unlinkSync'])
      patch(name, (real, ...args) => real(...args.map(decomposed)));
    patch('native', (real, file) => real(decomposed(file)), fs.realpathSync);
  },

  // https://github.com/Dart-Code/Dart-Code/issues/5906, and https://github.com/nodejs/node/issues/6861 for RAM disks.
  "rclone's drive, with no native realpath"(root) {
    const failing = (real, file) => {
      if (file.startsWith(root)) throw systemError('UNKNOWN');
      return real(file);
    };
    patch('native', failing, fs.realpathSync);
  },

  // https://github.com/atomantic/PortOS/issues/3704: a read can simply take long, with nothing to tell beforehand.
  'a network drive with slow reads': (root, paths, ms = 27) => {
    const slow = new Set(notesIn(root));
    const isSlow = (file) => slow.has(file);
    return { slow, onMainThread: patchReads(paths, isSlow, ms) };
  },
};

export const DISK_NAMES = Object.keys(DISKS);

/** Makes the disk whose name holds `name` of the folder `root`, until `jest.restoreAllMocks()`. */
export function simulate(name, root, ...options) {
  return DISKS[DISK_NAMES.find((full) => full.includes(name))](root, withoutProc(), ...options);
}
