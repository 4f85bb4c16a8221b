import fs from 'node:fs';
import path from 'node:path';
import { parseSettings } from '../../src/settings/parse';
import { eventually } from '../obsidian/support';
import { openGate } from '../support/gate';
import { FILES, openMeaning, toyEndpoint } from './support';

const QUESTION = { query: 'automobile mending today' };
const BY_WORDS = /not working.*words alone/;

describe('search', () => {
  test('is by words alone until the setting is there, and again once it is gone or disabled', async () => {
    const { call, configure, endpoint, state, found } = await openMeaning({ settings: { meaning: undefined } });
    expect([await state(), await found(QUESTION), endpoint.requests]).toEqual(['off', [], []]);
    configure({ meaning: endpoint.meaning });
    expect(await state()).toBe('ready');
    const reply = await call('search', QUESTION);
    expect(reply.matches[0]).toMatchObject({ path: 'Garage.md', text: expect.any(String) });
    expect(reply.notice).toMatch(/nearest in meaning/);
    configure({ meaning: { ...endpoint.meaning, enabled: false } });
    expect([await state(), await found(QUESTION)]).toEqual(['off', []]);
  });

  test('is ready for a text file that has just been written, as for a note', async () => {
    const { call, settles, state } = await openMeaning();
    await settles();
    await call('write', { path: 'List.txt', content: 'Puppy treats.' });
    expect(await state()).toBe('ready');
  });

  test('shows the passage that is nearest, however deep it lies', async () => {
    const filler = Array.from({ length: 40 }, (_, n) => `Lorem ipsum dolor sit amet ${n}. `.repeat(12));
    const text = [
      ...filler,
      '## Vet',
      'Dog doctor visit.',
      '## More',
      ...filler.slice(0, 1).map((one) => one.repeat(2)),
    ];
    const { call } = await openMeaning({ files: { 'Long.md': text.join('\r\n\r\n') } });
    const { matches } = await call('search', { query: 'puppy physician appointment' });
    expect(matches).toMatchObject([{ heading: 'Vet', line: 83, text: 'Dog doctor visit.' }]);
  });

  test('leaves operators, quotes, exact mode and words that match as they are', async () => {
    const { call, endpoint, settles } = await openMeaning();
    const plain = openGate({ files: FILES });
    await settles();
    const before = endpoint.requests.length;
    const queries = [{ query: 'brakes' }, { query: '"automobile mending today"' }, { query: 'car -dog food' }];
    for (const args of [...queries, { ...QUESTION, mode: 'exact' }]) {
      expect(await call('search', args)).toEqual(await plain.call('search', args));
    }
    expect(endpoint.requests).toHaveLength(before);
  });

  test('obeys path, excluded files and other phrasings, and covers text files and PDFs', async () => {
    const excluded = { '.obsidian/app.json': '{"userIgnoreFilters":["Attic/"]}', 'Attic/Old.md': 'car repair' };
    const files = { ...FILES, ...excluded, 'Docs/a.txt': 'car repair', 'Docs/b.pdf': '%PDF' };
    const pages = ['Lorem ipsum dolor. '.repeat(26), 'Dog doctor bill.'];
    const pdfText = async (_bytes, _first, enough) => (pages.some(enough), { pageCount: 2, pages });
    const { call, found, settles } = await openMeaning({ files, host: { configDir: '.obsidian', pdfText } });
    await settles();
    expect(await found(QUESTION)).not.toContain('Attic/Old.md');
    expect(await found({ ...QUESTION, include_excluded: true })).toContain('Attic/Old.md');
    expect(await found({ ...QUESTION, path: 'Docs' })).toEqual(['Docs/a.txt']);
    expect(await found({ ...QUESTION, also: ['physician'] })).toContain('Health.md');
    const { matches } = await call('search', { query: 'puppy physician invoice', path: 'Docs' });
    expect(matches).toMatchObject([{ path: 'Docs/b.pdf', page: 2 }]);
  });

  test('like goes by words for a note that is only in the draft, whatever vectors are left at its path', async () => {
    const settings = { agents: [{ id: 'helper', scopes: ['*'], ask: ['write'] }] };
    const { call, settles } = await openMeaning({ settings, approvalWaitMs: 0 });
    await settles();
    await call('delete', { path: 'Tyres.md' });
    for (const name of ['Tyres.md', 'Wheels.md']) {
      expect(await call('write', { path: name, content: FILES['Tyres.md'] })).toMatchObject({ status: 'pending' });
      expect(await call('search', { like: name })).toMatchObject({
        notice: expect.stringContaining('not in the index'),
        matches: [{ path: 'Garage.md' }],
      });
    }
  });

  test('like finds related notes: by meaning, narrowed by a query, or by words when meaning is off', async () => {
    const files = { ...FILES, 'Van.md': 'Vehicle, automobile. #work' };
    const { call, found, configure } = await openMeaning({ files });
    expect((await found({ like: 'Tyres' })).sort()).toEqual(expect.arrayContaining(['Garage.md', 'Van.md']));
    expect(await found({ like: 'Tyres.md' })).not.toContain('Tyres.md');
    expect(await found({ like: 'Tyres.md', query: 'tag:work' })).toEqual(['Van.md']);
    expect(await call('search', { like: 'Nope.md' })).toMatchObject({ code: 'not_found' });
    expect(await call('search', {})).toMatchObject({ code: 'invalid_argument' });
    configure({});
    const reply = await call('search', { like: 'Tyres.md' });
    expect([reply.notice, reply.matches[0].path]).toEqual([expect.stringMatching(/is off/), 'Garage.md']);
  });
});

describe('the say of meaning', () => {
  const files = { 'Wörter.md': 'Meine Liste hier', 'Sinn.md': 'car repair, car repair', 'Leer.md': 'nichts' };
  const GERMAN = { query: 'wo ist meine Liste für automobile mending automobile mending' };

  test('is small for a question that is not in English, unless the model knows other languages', async () => {
    const english = await openMeaning({ files });
    english.endpoint.model = { same: { собака: 'налоги', 狗在花园里睡觉: '春天必须缴纳税款' } };
    const scoreOf = async ({ call }, args) =>
      (await call('search', args)).matches.find(({ path }) => path === 'Sinn.md').score;
    expect(await scoreOf(english, GERMAN)).toBeCloseTo(0.25);
    expect(await scoreOf(english, { query: 'what about the automobile mending' })).toBeCloseTo(1.5);
    const multilingual = await openMeaning({ files });
    multilingual.endpoint.model = { same: { собака: 'dog', спит: 'sleeping', саду: 'garden' } };
    expect(await scoreOf(multilingual, GERMAN)).toBeCloseTo(1.5);
  });
});

describe('vectors', () => {
  test('follow writes, moves and deletes by the next search, and only what changed is sent again', async () => {
    const long = `${'Lorem ipsum dolor sit amet. '.repeat(17)}\n\nDog food and more of it.\n`;
    const { call, found, endpoint, settles } = await openMeaning({ files: { 'Log.md': long } });
    await settles();
    endpoint.requests.length = 0;
    await call('edit', { path: 'Log.md', old_text: 'Dog food', new_text: 'Car repair' });
    expect([await found(QUESTION), await found({ query: 'puppy' })]).toEqual([['Log.md'], []]);
    expect(endpoint.sent()).not.toContain('Lorem');
    await call('move', { from: 'Log.md', to: 'Done/Log.md' });
    expect(await found(QUESTION)).toEqual(['Done/Log.md']);
    await call('delete', { path: 'Done/Log.md' });
    expect(await found(QUESTION)).toEqual([]);
  });

  test('are used again after a restart, but for damaged lines and notes that changed meanwhile', async () => {
    const first = await openMeaning({ files: { ...FILES, 'Memo.txt': 'Read on demand.' } });
    const { root, stateDir, endpoint } = first;
    await first.settles();
    const expected = await first.call('search', QUESTION);
    await first.gate.close();
    const file = path.join(stateDir, 'vectors.txt');
    expect(fs.readFileSync(file, 'utf8')).not.toMatch(/Garage|brakes/);
    const restart = async () => {
      endpoint.requests.length = 0;
      const again = await openMeaning({ root, stateDir, endpoint });
      await again.settles();
      const embedded = endpoint.requests.length - 1;
      expect(await again.call('search', QUESTION)).toEqual(expected);
      await again.gate.close();
      return embedded;
    };
    expect(await restart()).toBe(0);
    fs.truncateSync(file, fs.statSync(file).size - 9);
    expect([await restart(), await restart()]).toEqual([1, 0]);
    fs.writeFileSync(path.join(root, 'Health.md'), 'Doctor visit about my elbow.\n');
    expect(await restart()).toBe(1);
    fs.writeFileSync(file, Buffer.alloc(999));
    expect(await restart()).toBe(5);
  });

  test.each([{ seed: 'other' }, { width: 384 }])(
    'are made anew for another model under the same name: %j',
    async (model) => {
      const first = await openMeaning();
      const { root, stateDir, endpoint } = first;
      await first.settles();
      endpoint.answer = () => [503, ''];
      await first.call('search', QUESTION);
      Object.assign(endpoint, { answer: undefined, model });
      expect((await first.found(QUESTION))[0]).toBe('Garage.md');
      await first.gate.close();
      endpoint.model = {};
      expect((await (await openMeaning({ root, stateDir, endpoint })).found(QUESTION))[0]).toBe('Garage.md');
    },
  );
});

describe('an endpoint', () => {
  test.each(['', '/', '/v1', '/v1/', '/v1/embeddings'])('may be given as its address and %j', async (ending) => {
    const endpoint = await toyEndpoint();
    const meaning = { url: endpoint.url + ending, model: 'e5', queryPrefix: 'query: ', passagePrefix: 'passage: ' };
    await (await openMeaning({ settings: { meaning } })).found(QUESTION);
    expect(endpoint.requests[0]).toMatchObject({ route: '/v1/embeddings', model: 'e5' });
    expect(endpoint.sent()).toContain('query: automobile');
    expect(endpoint.sent()).toContain('passage: Pets: Dog food');
  });

  test.each(['http://example.com/v1', 'http://127.0.0.1.example.com', 'http://localhost@example.com', 'localhost:1'])(
    'that is not on this computer is refused in the settings: %s',
    (url) => expect(() => parseSettings(JSON.stringify({ meaning: { url, model: 'x' } }))).toThrow(/“url”/),
  );

  test.each([
    [[404, '{"error":"model not found"}'], /404.*model not found/],
    [[200, '<html>'], /JSON/],
    [[200, '{"data":[]}'], /one embedding for each/],
    [[200, '{"data":[{"embedding":[null]}]}'], /one embedding for each/],
    [[307, '', { location: '/elsewhere' }], /307/],
  ])('that answers %j leaves search to words, tells the owner why, and is tried again', async (answer, cause) => {
    const { call, endpoint, state, settles } = await openMeaning();
    endpoint.answer = () => answer;
    expect((await settles('failed')).message).toMatch(cause);
    const reply = await call('search', { query: 'brakes and tyres' });
    expect([reply.matches[0].path, reply.notice]).toEqual(['Tyres.md', expect.stringMatching(BY_WORDS)]);
    expect(reply.notice).not.toContain(endpoint.url);
    expect(await state()).toBe('off');
    expect(endpoint.requests.every(({ route }) => route === '/v1/embeddings')).toBe(true);
    endpoint.answer = undefined;
    if (answer[0] === 404) await eventually(async () => expect(await state()).toBe('ready'));
  });

  test('that dies after the indexing is reported to the owner, until it answers again', async () => {
    const { call, endpoint, gate, settles } = await openMeaning();
    await settles();
    endpoint.answer = () => [503, 'gone away'];
    expect((await call('search', QUESTION)).notice).toMatch(BY_WORDS);
    expect(gate.meaning.status).toEqual({ state: 'failed', message: expect.stringMatching(/503.*gone away/) });
    endpoint.answer = undefined;
    await eventually(async () => {
      await call('search', QUESTION);
      expect(gate.meaning.status.state).toBe('ready');
    });
  });

  test('that refuses one text does without it', async () => {
    const { endpoint, found, settles } = await openMeaning();
    endpoint.answer = (texts) => (texts.some((text) => text.includes('knee')) ? [500, 'too long'] : undefined);
    await settles();
    expect([(await found(QUESTION))[0], await found({ query: 'knee' })]).toEqual(['Garage.md', ['Health.md']]);
  });
});
