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
  testTimeout: 60_000,
  // Jest leaves one core free, which on two cores means one suite at a time. Most suites wait for the disk or a timer.
  maxWorkers: Math.max(2, availableParallelism() - 1),
};
