import fs from 'node:fs';
import path from 'node:path';
import { decodeJwt } from 'jose';
import { TokenStore } from '../../src/state/tokens';
import { readFiles, tempFolder } from '../support/folders';

async function issued() {
  const [dir, clock] = [tempFolder(), { time: 1_900_000_000_500 }];
  const open = (vault = 'work') => new TokenStore(dir, vault, () => clock.time);
  const store = open();
  return { dir, clock, open, store, ...(await store.issue('../a', ['read:notes'], 100_000)) };
}
const refusal = (cause) => ({
  code: 'unauthorized',
  message: expect.stringMatching(new RegExp(`${cause}.*new token`)),
});

test('a token carries its claims, opens one vault, and leaves no secret at rest', async () => {
  const { dir, open, token, info } = await issued();
  expect(decodeJwt(token)).toMatchObject({
    sub: '../a',
    aud: 'work',
    scopes: ['read:notes'],
    jti: info.id,
    exp: 1_900_000_101,
  });
  expect(Object.values(readFiles(dir)).join()).not.toMatch(new RegExp(`"d"|${token.split('.')[2]}`));
  expect(await open().verify(token)).toEqual({ agent: '../a', scopes: ['read:notes'], id: info.id });
  await expect(open('other').verify(token)).rejects.toMatchObject(refusal('not issued for this vault'));
  expect([open('other').list(), open('other').revokeAgent('../a')]).toEqual([[], 0]);
});

test('expiry and revocation elsewhere bite on a cached token', async () => {
  const { clock, open, store, token } = await issued();
  const second = await store.issue('b', [], 1e6);
  clock.time += 99_999;
  await Promise.all([store.verify(token), store.verify(second.token)]);
  clock.time += 1;
  await expect(store.verify(token)).rejects.toMatchObject(refusal('expired'));
  expect(open().revokeAgent('b')).toBe(1);
  await expect(store.verify(second.token)).rejects.toMatchObject(refusal('revoked'));
  store.close();
  expect(
    open()
      .list()
      .map(({ agent }) => agent),
  ).toEqual(['../a']);
});

test('an altered token is refused, and an unknown key costs no cryptography', async () => {
  const { store, token, info } = await issued();
  const [header, claims, signature] = token.split('.');
  const encode = (value) => Buffer.from(JSON.stringify(value)).toString('base64url');
  const verify = jest.spyOn(crypto.subtle, 'verify');
  const respelled = token.slice(0, -1) + String.fromCharCode(token.charCodeAt(token.length - 1) + 1);
  const strangers = [
    '',
    'a.b.c',
    respelled,
    `${encode({ alg: 'ES256', kid: `../tokens/${info.id}` })}.${claims}.${signature}`,
  ];
  for (const bad of strangers) await expect(store.verify(bad)).rejects.toMatchObject({ code: 'unauthorized' });
  expect(verify).not.toHaveBeenCalled();
  const altered = [
    `${header}.${encode({ ...decodeJwt(token), scopes: ['*'] })}`,
    `${encode({ alg: 'none', kid: info.id })}.${claims}`,
  ];
  for (const bad of altered)
    await expect(store.verify(`${bad}.${signature}`)).rejects.toMatchObject(refusal('altered'));
  expect(verify).toHaveBeenCalledTimes(1);
  verify.mockRestore();
});

test('the first use is shared at once, and the last on close', async () => {
  const { clock, open, store, token, info } = await issued();
  expect(store.list()).toEqual([info]);
  await store.verify(token);
  clock.time += 5;
  await store.verify(token);
  expect([open().list()[0].lastUsed, store.list()[0].lastUsed]).toEqual([clock.time - 5, clock.time]);
  store.close();
  expect(open().list()[0].lastUsed).toBe(clock.time);
});

test('a token ends those that it replaces at its first use, in any process', async () => {
  const { open, store, token, info } = await issued();
  const renewed = await store.issue('../a', [], 1000, { replaces: [info.id] });
  await store.verify(token);
  await open().verify(renewed.token);
  await expect(store.verify(token)).rejects.toMatchObject(refusal('replaced by its renewal'));
  expect(store.list().map(({ id }) => id)).toEqual([renewed.info.id]);
});

test('a token remembers a few of the apps that use it, or else their User-Agent', async () => {
  const { open, store, token } = await issued();
  await store.verify(token);
  store.noteUserAgent(token, () => 'curl/8');
  expect(open().list()[0].apps).toEqual(['curl/8']);
  for (const name of ['A', 'A', undefined, 'B', 'C', 'D']) store.noteApp(token, name);
  const later = open();
  await later.verify(token);
  expect(open().list()[0].apps).toEqual(['A', 'B', 'C']);
});

test('an expired token of a paired app tells it to pair again', async () => {
  const { store, clock } = await issued();
  const { token } = await store.issue('a', [], 1, { pairedApp: 'Editor' });
  clock.time += 1;
  await expect(store.verify(token)).rejects.toMatchObject(refusal('Sign in again from this app'));
});

test('a damaged key opens nothing and spoils no other', async () => {
  const { dir, store, token, info } = await issued();
  const second = await store.issue('b', [], 1000);
  fs.writeFileSync(path.join(dir, 'tokens', `${info.id}.json`), '{');
  await expect(store.verify(token)).rejects.toMatchObject({ code: 'unauthorized' });
  expect(store.list()).toEqual([second.info]);
  for (const ttl of [0, NaN, Infinity]) await expect(store.issue('a', [], ttl)).rejects.toThrow('lifetime');
});

test('version 1 keys open', async () => {
  const dir = tempFolder();
  fs.cpSync(path.resolve(__dirname, '../fixtures/v1/tokens'), path.join(dir, 'tokens'), { recursive: true });
  const store = new TokenStore(dir, 'work', () => 1_900_000_001_000);
  expect(store.list()).toMatchObject([{ agent: 'helper', lastUsed: 1_900_000_000_000 }]);
  const token = fs.readFileSync(path.resolve(__dirname, '../fixtures/v1/sample-token.txt'), 'utf8');
  expect(await store.verify(token)).toMatchObject({ agent: 'helper', scopes: ['read:notes'] });
});
