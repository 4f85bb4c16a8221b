import { describeReason } from '../../src/base/reason';
import fc from 'fast-check';
import { withHidden } from '../../src/settings/acl-edit';
import { accessOf, policyOf, rights } from './support';

const home = [
  { glob: 'Home', scopes: [] },
  { glob: 'Home/Shared', scopes: ['read:notes'] },
];

test.each([
  [{}, { 'a.md': 'rwd', '.a': '---', 'a/.git/b': '---' }],
  [{ readPaths: [] }, { a: '-wd', '': 'rwd' }],
  [{ readPaths: ['!P'] }, { a: '-wd', 'P/a': '---' }],
  [
    { readPaths: ['!P', '**'], writePaths: ['W', '!W/x'], deletePaths: [] },
    { a: 'r--', 'W/a': 'rw-', 'W/X': 'r--', p: '---' },
  ],
  [{ strictReadDefault: true }, { a: '-wd' }],
  [{ strictReadDefault: true, readPaths: ['a'] }, { a: 'rwd' }],
  [{ rules: home }, { 'Home/a': '---', 'Home/Shared/a': 'r--', 'home/shared/a': '---', 'Homework/a': 'rwd' }],
  [
    { rules: [{ glob: 'A', scopes: ['read', 'write:*'] }], defaultScopes: [] },
    { A: 'rw-', a: '---' },
  ],
  [{ rules: [{ glob: '*.pdf', scopes: ['read'] }] }, { 'x/a.PDF': 'r--' }],
])('%j', (acl, expected) => {
  for (const access of [accessOf(acl), accessOf({}, acl)]) {
    expect(Object.fromEntries(Object.keys(expected).map((path) => [path, rights(access, path)]))).toEqual(expected);
  }
});

const path = fc.array(fc.constantFrom('a', 'b', 'A'), { minLength: 1, maxLength: 2 }).map((names) => names.join('/'));
const list = fc.array(
  fc.oneof(
    path,
    fc.constant('**'),
    path.map((text) => `!${text}`),
  ),
  { maxLength: 3 },
);
const scopes = fc.subarray(['read:notes', 'write:notes', 'delete:notes']);
const rules = fc.array(fc.record({ glob: path, scopes }), { maxLength: 3 });
const fields = {
  readPaths: list,
  writePaths: list,
  deletePaths: list,
  strictReadDefault: fc.boolean(),
  rules,
  defaultScopes: scopes,
};
const acl = fc.record(fields, { requiredKeys: [] });

function model(acl, operation, path) {
  const exactly = (glob) => glob === '**' || `${path}/`.startsWith(`${glob}/`);
  const loosely = (glob) => `${path}/`.toLowerCase().startsWith(`${glob}/`.toLowerCase());
  const entries = acl[`${operation}Paths`];
  if ([...(acl.readPaths ?? []), ...(entries ?? [])].some((entry) => entry[0] === '!' && loosely(entry.slice(1))))
    return false;
  if (entries ? !entries.some(exactly) : operation === 'read' && acl.strictReadDefault) return false;
  let granted = acl.defaultScopes?.includes(`${operation}:notes`) ?? true;
  for (const rule of acl.rules ?? []) {
    if (exactly(rule.glob)) granted = rule.scopes.includes(`${operation}:notes`);
    else if (loosely(rule.glob)) granted &&= rule.scopes.includes(`${operation}:notes`);
  }
  return granted;
}

test('the vault and the agent must both allow, as a naive model has it', () => {
  const property = fc.property(acl, acl, path, (vault, own, path) => {
    const access = accessOf(vault, own);
    for (const operation of ['read', 'write', 'delete']) {
      const allowed = model(vault, operation, path) && model(own, operation, path);
      expect([access.allows(operation, path), access.decide(operation, path).allowed]).toEqual([allowed, allowed]);
    }
  });
  fc.assert(property, { numRuns: 400 });
});

test('hiding one thing changes nothing else', () => {
  const property = fc.property(acl, path, (before, path) => {
    const after = accessOf(withHidden(before, ['*']));
    expect([rights(after, path), rights(after, '*/a')]).toEqual([rights(accessOf(before), path), '---']);
  });
  fc.assert(property);
  expect(withHidden({ readPaths: ['!a'] }, ['a']).readPaths).toEqual(['!a']);
});

test('names the deciding rule', () => {
  const access = accessOf({ rules: home, writePaths: ['Home', 'W'] }, { deletePaths: ['**', '!W'] });
  expect(
    [
      ...['Home/a', 'Home/Shared/a', 'x', '.x'].map((path) => access.decide('read', path).reason),
      ...['Home/Shared/a', 'x', 'W'].map((path) => access.decide('write', path).reason),
      access.decide('delete', 'W').reason,
    ].map(describeReason),
  ).toEqual([
    `the vault's rule 1 ("Home") hides it`,
    `the vault's rule 2 ("Home/Shared") grants read:notes`,
    'no rule restricts it',
    'names that start with a dot are always denied',
    `the vault's rule 2 ("Home/Shared") does not grant write:notes`,
    "no entry in the vault's writePaths allows it",
    `"W" in the vault's writePaths allows it`,
    `"!W" in the agent's deletePaths denies it`,
  ]);
});

test("a vault's ACL replaces the root's, but for what the root denies", () => {
  const rules = [...home, { glob: 'R', scopes: ['read'] }];
  const settings = {
    acl: { readOnly: true, readPaths: ['A', '!P'], writePaths: ['!W'], rules, defaultScopes: [], hideTags: ['#x/'] },
    vaults: [
      { id: 'own', path: 'a', acl: { hideTags: ['y'] } },
      { id: 'heir', path: 'b' },
    ],
  };
  const [own, heir] = ['own', 'heir'].map((id) => policyOf(settings, id).access(undefined));
  const paths = ['B', 'R', 'P', 'W', 'Home/a', 'Home/Shared/a'];
  expect(paths.map((path) => rights(own, path))).toEqual(['rwd', 'rwd', '---', 'r-d', '---', 'r--']);
  expect(own).toMatchObject({ agent: 'stdio', scopes: ['*'], readOnly: false, hideTags: ['x', 'y'] });
  expect([heir.readOnly, rights(heir, 'B')]).toEqual([true, '---']);
  expect(() => policyOf(settings, 'gone')).toThrow('no vault with the id "gone"');
  expect(policyOf({ vaultId: 'v' }, 'v').access(undefined).agent).toBe('stdio');
});

test("a token's scopes are cut down to its agent's, and rules only cap them", () => {
  const policy = policyOf({
    acl: { rules: [{ glob: 'A', scopes: ['read', 'admin'] }] },
    agents: [{ id: 'a', scopes: ['read', 'bulk:notes'], ask: ['bulk'] }, { id: '__proto__' }],
  });
  const access = policy.access('a', ['read:notes', 'bulk:*', 'write:notes']);
  expect([[...access.scopes].sort(), access.ask]).toEqual([['bulk:notes', 'read:notes'], ['bulk']]);
  expect(['read:notes', 'read:other', 'write:notes'].map(access.holds)).toEqual([true, false, false]);
  expect([
    access.grants('bulk:notes', 'B'),
    access.grants('bulk:notes', 'A'),
    access.grants('admin:audit', 'A'),
  ]).toEqual([true, false, false]);
  expect(policy.access('a', []).scopes).toEqual([]);
  expect(policy.access('a')).toBe(policy.access('a'));
  expect(policy.access('__proto__').scopes).toEqual(['read:notes']);
  for (const id of ['stdio', 'anonymous', 'constructor', '']) expect(policy.access(id)).toBeUndefined();
});

test('anonymous only reads, and only what its own readPaths names', () => {
  const anonymous = (agents) =>
    policyOf({ auth: { required: false }, acl: { readPaths: ['**'] }, agents }).access('anonymous');
  expect([anonymous([]).allows('read', 'a'), anonymous([]).scopes]).toEqual([false, ['read:notes']]);
  const given = anonymous([{ id: 'anonymous', scopes: ['*'], acl: { readOnly: false, readPaths: ['Pub'] } }]);
  expect(given).toMatchObject({
    scopes: ['read:*'],
    readOnly: true,
    allowedPatterns: { read: ['Pub'], write: [], delete: [] },
  });
  expect(['Pub/a', 'a'].map((path) => given.allows('read', path))).toEqual([true, false]);
});

test('shows an agent no deny, and no allow that is beyond its reach', () => {
  const shown = (vault, own) => accessOf({ readPaths: vault }, { readPaths: own }).allowedPatterns.read;
  expect(shown(undefined, undefined)).toBeUndefined();
  expect(shown(['A', 'P/x', '!P'], undefined)).toEqual(['A']);
  expect(shown(['A', 'B'], ['A/x', 'C', 'D/*'])).toEqual(['A/x']);
  expect(shown(['A', 'B'], ['**'])).toEqual(['A', 'B']);
  expect(shown(['A'], ['**/*.md'])).toEqual(['**/*.md']);
  expect(accessOf({ readOnly: true }).allowedPatterns).toEqual({ write: [], delete: [] });
});

test('named folders, denied paths and the view key follow from the settings', () => {
  const acl = {
    readPaths: ['**', 'B/', 'P/x', 'C/*', '!P', '!Q/*.md', '!*.pdf', '!{D,E}', '!Why?', '!.git'],
    writePaths: ['A', '!W'],
    rules: home,
  };
  expect(accessOf(acl).namedFolders).toEqual(['A', 'B', 'Home/Shared']);
  const policy = policyOf({ acl, agents: [{ id: 'a', acl: { readPaths: ['!Own'] } }] });
  expect([...policy.deniedPaths(undefined)].sort()).toEqual(['D', 'E', 'Home', 'P', 'Q', 'Why?', '{D,E}']);
  expect(policy.deniedPaths('a')).toContain('Own');
  const distinct = [
    {},
    { hideTags: ['x'] },
    { readPaths: ['*'] },
    { readPaths: ['?'] },
    { defaultScopes: [] },
    { defaultScopes: ['*'] },
    { writePaths: ['A'] },
  ];
  expect(new Set(distinct.map((one) => accessOf(one).viewKey)).size).toBe(distinct.length);
  expect(accessOf({ readOnly: true, writePaths: [] }).viewKey).toBe(accessOf({}).viewKey);
});

test('a nested tag keeps its slashes', () => {
  expect(accessOf({ hideTags: ['#work/pay/', 'Cafe\u0301'] }).hideTags).toEqual(['Café', 'work/pay']);
});

test('the root always lists, but is not always writable', () => {
  expect(rights(accessOf({ readPaths: [], writePaths: ['A'], deletePaths: [] }), '')).toBe('r--');
});

test('a deny or a rule hides a path, and an allow list that leaves it out does not', () => {
  const access = accessOf({ readPaths: ['Home', 'Work'], rules: home }, { readPaths: ['**', '!Work/Pay', '!Old'] });
  const paths = ['Home/a', 'Home/Shared/a', 'Work/a', 'Work/Pay/a', 'Old/a', 'Other/a'];
  expect(paths.filter(access.hides)).toEqual(['Home/a', 'Work/Pay/a', 'Old/a']);
  expect([access.hidesAny, accessOf({ readPaths: ['Work'] }).hidesAny]).toEqual([true, false]);
});
