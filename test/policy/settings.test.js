import fs from 'node:fs';
import path from 'node:path';
import { parseSettings } from '../../src/settings/parse';
import { vaultPolicy } from '../../src/policy/vault-policy';
import { rights } from './support';

const read = (file) => fs.readFileSync(path.resolve(__dirname, file), 'utf8');

test('fills in defaults that open nothing, and leaves the port open', () => {
  const settings = parseSettings('\uFEFF{\r\n}');
  expect(settings).toMatchObject({
    auth: { required: true },
    agents: [],
    vaults: [],
    commands: [],
    journal: { days: 30, maxMegabytes: 1024 },
  });
  expect([settings.port, parseSettings('{"port":0}').port]).toEqual([undefined, 0]);
});

test('version 1 settings open', () => {
  const access = vaultPolicy(parseSettings(read('../fixtures/v1/settings.json')), 'work').access('helper');
  expect(['02-projects/a.md', '99-private/a.md'].map((one) => rights(access, one))).toEqual(['rwd', '---']);
});

test('every example in the manual is valid', () => {
  const examples = [...read('../../docs/access-rules.md').matchAll(/```json\n(.*?)```/gs)];
  expect(examples.length).toBeGreaterThan(5);
  for (const [, example] of examples) expect(() => parseSettings(example)).not.toThrow();
});

test.each([
  [' ', 'empty'],
  ['{\0}\0', 'UTF-8'],
  ['{\n"port": 1,\n}', 'not valid JSON at line 3, column 1'],
  ['{} // note', 'invalid comment token'],
  ['[]', 'the top level'],
  ['['.repeat(100_000), 'nested too deeply'],
  ['{"acl": {\n"readpaths": []}}', 'acl.readpaths (line 2): unknown key'],
  ['{"acl": {"rules": []},\n"\\u0061cl": {}}', 'acl (line 2): this key appears twice'],
  ['{"__proto__": {}}', 'unknown key'],
  ['{"a":1,"b":1,"c":1,"d":1,"e":1,"f":1}', 'e (line 1): unknown key; and 1 more'],
  ['{"version": 2}', 'update Vault Gate'],
  ['{"port": 65536}', 'port'],
  ['{"auth": {"required": "false"}}', 'auth.required'],
  ['{"acl": {"readPaths": null}}', 'acl.readPaths'],
  ['{"acl": {"readPaths": ["**", "!../x"]}}', 'acl.readPaths[1] (line 1): a pattern cannot hold ".."'],
  ['{"acl": {"rules": [{"glob": "!a", "scopes": []}]}}', 'cannot be negated'],
  ['{"acl": {"rules": [{"glob": "a"}]}}', 'acl.rules[0].scopes'],
  ['{"acl": {"hideTags": ["a, b"]}}', 'one tag'],
  ['{"rateLimits": {"read": {"burst": 0}}}', 'rateLimits.read.burst'],
  ['{"agents": [{"id": "a"}, {"id": "a"}]}', 'agents[1].id (line 1): the id "a" is used twice'],
  ['{"agents": [{"id": "stdio"}]}', 'reserved'],
  ['{"agents": [{"id": "@owner"}]}', 'reserved'],
  ['{"agents": [{"id": "a\\nb"}]}', 'one line'],
  ['{"agents": [{"id": "a", "scopes": ["reed:notes"]}]}', 'agents[0].scopes[0]'],
  ['{"agents": [{"id": "a", "ask": ["writes"]}]}', 'agents[0].ask[0]'],
  ['{"vaults": [{"id": "a/../b", "path": "a"}]}', 'vaults[0].id'],
  ['{"vaults": [{"id": "a", "path": "a"}, {"id": "A", "path": "b"}]}', 'used twice'],
])('fault %# is named', (text, cause) => {
  expect(() => parseSettings(text)).toThrow(
    expect.objectContaining({ code: 'invalid_argument', detail: expect.stringContaining(cause) }),
  );
});
