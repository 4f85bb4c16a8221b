import { createHash } from 'node:crypto';
import http from 'node:http';
import { UnauthorizedError } from '@modelcontextprotocol/sdk/client/auth.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { BROWSER_MS } from '../../src/server/oauth/pairings';
import { callTool, connectOver, DAY, request, serve, serveGate, tokenFor, until } from './support';

// Redirects are read from the Location header and never followed.
const REDIRECT = 'http://127.0.0.1:9/callback';
const VERIFIER = 'v'.repeat(43);
const CHALLENGE = createHash('sha256').update(VERIFIER).digest('base64url');

/** A server whose owner's dialogs gather in `prompts`, and a client's steps against it. */
async function open() {
  const clock = { now: Date.now() };
  const prompts = [];
  const onLapse = jest.fn();
  const pairing = (prompt) => new Promise((answer, fail) => prompts.push({ ...prompt, answer, fail }));
  const served = await serveGate({ files: { 'Ping.md': 'pong\n' }, now: () => clock.now, pairing });
  const ask = (path, options) => request(served.origin + path, options);
  const register = (more) => ask('/register', { body: { client_name: 'Helper', redirect_uris: [REDIRECT], ...more } });
  const client_id = (await register()).json.client_id;
  const authorize = (more) => {
    const query = {
      client_id,
      redirect_uri: REDIRECT,
      response_type: 'code',
      state: 'a&b',
      code_challenge: CHALLENGE,
      code_challenge_method: 'S256',
    };
    return ask(`/authorize?${new URLSearchParams({ ...query, ...more })}`);
  };
  const follow = (page) => ask(page.headers.refresh.split('url=')[1]);
  const consent = async (page) => {
    const waiting = follow(page);
    prompts.at(-1).answer({ token: await tokenFor(served.gate), expires: clock.now + DAY, onLapse });
    return Object.fromEntries(new URL((await waiting).headers.location).searchParams);
  };
  const redeem = (more) => {
    const form = {
      grant_type: 'authorization_code',
      client_id,
      redirect_uri: REDIRECT,
      code_verifier: VERIFIER,
      ...more,
    };
    return ask('/token', { body: String(new URLSearchParams(form)) });
  };
  return { ...served, clock, prompts, onLapse, pairing, ask, register, authorize, follow, consent, redeem };
}

test('the SDK client pairs with just the URL', async () => {
  const { url, prompts, consent } = await open();
  const saved = {};
  const authProvider = {
    redirectUrl: REDIRECT,
    clientMetadata: { client_name: 'SDK client', redirect_uris: [REDIRECT] },
    clientInformation: () => saved.client,
    saveClientInformation: (client) => void (saved.client = client),
    tokens: () => saved.tokens,
    saveTokens: (tokens) => void (saved.tokens = tokens),
    codeVerifier: () => saved.verifier,
    saveCodeVerifier: (verifier) => void (saved.verifier = verifier),
    redirectToAuthorization: async (address) => void (saved.page = await request(address)),
  };
  const transport = () => new StreamableHTTPClientTransport(new URL(url), { authProvider });
  const first = transport();
  await expect(connectOver(first)).rejects.toThrow(UnauthorizedError);
  expect(prompts).toMatchObject([
    { clientName: 'SDK client', redirectHost: '127.0.0.1:9', code: expect.stringMatching(/^\d{3} \d{3}$/) },
  ]);
  expect(saved.page.text).toContain(prompts[0].code);
  await first.finishAuth((await consent(saved.page)).code);
  expect(saved.tokens.expires_in).toBe(86_400);
  expect((await callTool(await connectOver(transport()), 'read', { path: 'Ping.md' })).text).toBe('pong\n');
});

test.each([
  ['declines', (prompt) => prompt.answer(undefined)],
  ['dialog fails', (prompt) => prompt.fail(new Error('closed'))],
])('there is no code when the owner %s', async (_name, act) => {
  const { authorize, follow, redeem, prompts } = await open();
  const page = await authorize();
  for (const code of [page.headers.refresh.split('attempt=')[1], prompts[0].code, '']) {
    expect((await redeem({ code })).json.error).toBe('invalid_grant');
  }
  act(prompts[0]);
  const { searchParams } = new URL((await follow(page)).headers.location);
  expect([searchParams.get('error'), searchParams.get('code'), searchParams.get('state')]).toEqual([
    'access_denied',
    null,
    'a&b',
  ]);
});

test('a code works once, for a minute, for the client and verifier that asked', async () => {
  const { authorize, consent, follow, redeem, register, clock, origin } = await open();
  const page = await authorize();
  const { code, ...rest } = await consent(page);
  expect(rest).toEqual({ state: 'a&b', iss: origin });
  expect((await follow(page)).status).toBe(400);
  expect(await redeem({ code })).toMatchObject({ status: 200, headers: { 'cache-control': 'no-store' } });
  expect((await redeem({ code })).json.error).toBe('invalid_grant');

  for (const wrong of [
    { code_verifier: CHALLENGE },
    { client_id: (await register()).json.client_id },
    { redirect_uri: `${REDIRECT}2` },
  ]) {
    const { code } = await consent(await authorize());
    expect((await redeem({ code, ...wrong })).json.error).toBe('invalid_grant');
    expect((await redeem({ code })).json.error).toBe('invalid_grant');
  }
  const late = await consent(await authorize());
  clock.now += 60_000;
  expect((await redeem({ code: late.code })).json.error).toBe('invalid_grant');
});

test('only loopback redirects register, even in an id spelled by hand', async () => {
  const { register, authorize, prompts } = await open();
  const foreign = [
    'http://example.invalid/',
    'http://localhost.example.invalid/',
    'http://localhost@example.invalid/',
    'javascript:alert(1)',
    'app://localhost/',
    `${REDIRECT}#x`,
  ];
  expect((await register({ redirect_uris: foreign })).json.error).toBe('invalid_redirect_uri');
  expect((await register({ redirect_uris: [...foreign, REDIRECT] })).json.redirect_uris).toEqual([REDIRECT]);
  const client_id = Buffer.from(JSON.stringify({ redirect_uris: foreign })).toString('base64url');
  for (const redirect_uri of foreign) expect((await authorize({ client_id, redirect_uri })).status).toBe(400);
  expect(prompts).toEqual([]);
});

test.each([
  ['http://127.0.0.1:33418/', 'http://127.0.0.1:9/'],
  ['http://localhost:33418', 'http://localhost:9/'],
  ['http://[::1]/back', 'http://[::1]:9/back'],
])('a client that registered %s may ask for %s', async (registered, redirect_uri) => {
  const { register, authorize, consent, redeem } = await open();
  const { client_id } = (await register({ redirect_uris: [registered] })).json;
  const { code } = await consent(await authorize({ client_id, redirect_uri }));
  expect((await redeem({ code, client_id, redirect_uri })).status).toBe(200);
});

test('the metadata declares the iss parameter', async () => {
  const { ask, origin } = await open();
  expect((await ask('/.well-known/oauth-authorization-server')).json).toMatchObject({
    issuer: origin,
    authorization_response_iss_parameter_supported: true,
  });
});

describe('a browser page', () => {
  const defaults = { ...BROWSER_MS };
  afterEach(() => Object.assign(BROWSER_MS, defaults));

  async function hangUp(origin, page, ask) {
    const held = http.get(origin + page.headers.refresh.split('url=')[1], { agent: false }).on('error', () => {});
    await new Promise((resolve) => held.on('finish', resolve));
    await ask('/.afi/manifest.json');
    held.destroy();
  }

  test('that is closed ends the question, and one that is reloaded does not', async () => {
    const { authorize, consent, prompts, origin, ask } = await open();
    const reloaded = await authorize();
    await hangUp(origin, reloaded, ask);
    expect(await consent(reloaded)).toHaveProperty('code');

    BROWSER_MS.reload = 1;
    await hangUp(origin, await authorize(), ask);
    await until(() => prompts[1].signal.aborted);
    expect(prompts[0].signal.aborted).toBe(false);
  });

  test('that never fetches the answer lets the grant lapse', async () => {
    BROWSER_MS.collect = 1;
    const { authorize, follow, prompts, onLapse } = await open();
    const page = await authorize();
    prompts[0].answer({ token: 'unused', expires: Infinity, onLapse });
    await until(() => onLapse.mock.calls.length > 0);
    expect((await follow(page)).status).toBe(400);
  });
});

test('a grant lapses once if its code is wasted, runs out or is cut off, and never if it is collected', async () => {
  const { authorize, consent, redeem, onLapse, clock, server } = await open();
  const code = async () => (await consent(await authorize())).code;
  await redeem({ code: await code() });
  expect(onLapse).toHaveBeenCalledTimes(0);
  await redeem({ code: await code(), code_verifier: 'wrong' });
  expect(onLapse).toHaveBeenCalledTimes(1);
  await code();
  clock.now += 60_000;
  await code();
  expect(onLapse).toHaveBeenCalledTimes(2);
  await server.close();
  expect(onLapse).toHaveBeenCalledTimes(3);
});

test('a faulty request neither prompts nor redirects', async () => {
  const { authorize, prompts, ask } = await open();
  const faults = [
    { redirect_uri: `${REDIRECT}/` },
    { redirect_uri: REDIRECT.replace('127.0.0.1', 'localhost') },
    { code_challenge_method: 'plain' },
    { code_challenge: '' },
    { response_type: 'token' },
    { client_id: 'unknown' },
  ];
  for (const fault of faults) {
    const { status, headers } = await authorize(fault);
    expect([status, headers.location, headers.refresh]).toEqual([400, undefined, undefined]);
  }
  expect(prompts).toEqual([]);
  expect((await ask('/register', { body: '{' })).json.error).toBe('invalid_client_metadata');
  expect((await ask('/register', { body: ' '.repeat(20_000) })).status).toBe(413);
});

test("the client's name stays one line of text", async () => {
  const { register, authorize, prompts } = await open();
  const { client_id } = (await register({ client_name: `<img src=x>\n\u202E${'n'.repeat(500)}` })).json;
  const { text, headers } = await authorize({ client_id });
  expect(prompts[0].clientName).toBe(`<img src=x> ${'n'.repeat(48)}`);
  expect(text).toContain('&#60;img src=x&#62;');
  expect(headers['content-security-policy']).toMatch(
    /^default-src 'none'; style-src 'sha256-[^ ]+'; .*frame-ancestors 'none'/,
  );
});

test('prompts are capped, replaced and expired', async () => {
  const { register, authorize, follow, prompts, clock } = await open();
  const newcomer = async () => (await authorize({ client_id: (await register()).json.client_id })).status;
  await authorize();
  const page = await authorize();
  expect(prompts.map(({ signal }) => signal.aborted)).toEqual([true, false]);
  expect([await newcomer(), await newcomer(), await newcomer()]).toEqual([200, 200, 429]);

  clock.now += 600_000;
  expect((await follow(page)).status).toBe(400);
  expect(prompts.every(({ signal }) => signal.aborted)).toBe(true);
  for (let count = 0; count < 10; count++) expect((await authorize()).status).toBe(200);
  expect((await authorize()).status).toBe(429);
});

test('registrations are capped', async () => {
  const { register, clock } = await open();
  for (let count = 1; count < 60; count++) expect((await register()).status).toBe(201);
  expect((await register()).status).toBe(429);
  clock.now += 60_000;
  expect((await register()).status).toBe(201);
});

test('a restart ends open prompts, and a registered client can still pair', async () => {
  const { gate, server, pairing, authorize, consent, redeem, prompts } = await open();
  await authorize();
  await server.close();
  expect(prompts[0].signal.aborted).toBe(true);
  await serve([gate], { port: server.port, pairing });
  expect((await redeem({ code: (await consent(await authorize())).code })).json.token_type).toBe('Bearer');
});

test('without pairing, every OAuth path says how to get a token', async () => {
  const { origin, url } = await serveGate();
  expect((await request(url)).headers['www-authenticate']).not.toContain('resource_metadata');
  for (const path of ['/.well-known/oauth-protected-resource/mcp', '/register', '/authorize', '/token']) {
    expect(await request(origin + path, { body: {} })).toMatchObject({
      status: 404,
      text: expect.stringContaining('vault-gate token'),
    });
  }
});
