import { availableParallelism } from 'node:os';

export default {
  testEnvironment: 'node',
  roots: ['<rootDir>/test'],
  testMatch: ['**/*.test.js'],
  transform: { '\\.m?[tj]s$': '<rootDir>/test/support/transform.cjs', '\\.as$': '<rootDir>/scripts/assembly.cjs' },
  // These packages ship as ES modules only.
  transformIgnorePatterns: ['/node_modules/(?!(jose|env-paths|is-safe-filename|unpdf)/)'],
  moduleNameMapper: {
    '^bridge-source$': '<rootDir>/scripts/bridge-source.cjs',
  },
  setupFilesAfterEnv: ['<rootDir>/test/support/setup.js'],
  // Jest's sandbox makes each use of a global slow, unless it is passed in.
  sandboxInjectedGlobals: ['Math', 'Object', 'Array', 'Map', 'Set', 'JSON', 'String', 'Number', 'Symbol', 'Uint8Array'],
  // A worker keeps the modules of the suites that it has run, and collects garbage ever more slowly.
  workerIdleMemoryLimit: '500MB',
  testTimeout: 60_000,
  // Jest leaves one core free, which on two cores means one suite at a time. Most suites wait for the disk or a timer.
  maxWorkers: Math.max(2, availableParallelism() - 1),
};
