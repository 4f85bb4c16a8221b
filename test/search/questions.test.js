import fc from 'fast-check';
import { describeRealVaults, realVault } from '../support/folders';
import { openGate } from '../support/gate';
import { Library } from './support';

const padding = (words) => Array.from({ length: words }, (_, number) => `pad${number % 50}`).join(' ');

describe('what is a question', () => {
  const library = new Library({
    'all.md': 'plum pear fig',
    'two.md': 'plum pear',
    'one.md': 'plum',
    'none.md': 'how do I quince',
    'zh.md': '双向链接',
    'zh-part.md': '双向',
  });

  test('a missing word lowers a note and never excludes it', async () => {
    expect(await library.ranked('plum pear fig')).toEqual(['all.md', 'two.md', 'one.md']);
  });

  test('fillers alone make no match, unless the question has nothing else', async () => {
    expect(await library.ranked('How do I fig?')).toEqual(['all.md']);
    expect(await library.ranked('how do I')).toEqual(['none.md']);
  });

  test.each([
    ['plum fig', ['all.md']],
    ['plum - fig', ['all.md']],
    ['plum pear "fig"', ['all.md']],
    ['plum pear -fig', ['two.md']],
    ['plum pear fig file:all', ['all.md']],
    ['双向链接', ['zh.md']],
  ])('%s must match as written', async (query, paths) => {
    expect(await library.ranked(query)).toEqual(paths);
  });

  test('the beginnings of words find them', async () => {
    expect(await library.ranked('pl pea fig')).toEqual(['all.md', 'two.md', 'one.md']);
  });

  test('mode exact asks for every word', async () => {
    const { matches } = await library.search('plum pear fig', '', { exact: true });
    expect(matches.map((match) => match.path)).toEqual(['all.md']);
  });

  test('a notice says when no file has every telling word, and what was tried for a slip', async () => {
    expect((await library.search('Is the plum a fig?')).notice).toBeUndefined();
    expect((await library.search('plum fig quince')).notice).toMatch(/^No file has all of these words/);
    expect((await library.search('plum pear qiunce')).notice).toMatch(/Also tried: quince\.$/);
  });

  test('a question finds whatever its words find exactly', async () => {
    const word = fc.constantFrom(
      'plum',
      'plums',
      'pear',
      'garden',
      'gardens',
      '2031',
      'café',
      '天气',
      'pl',
      'gar',
      '20',
    );
    const words = (minLength) => fc.array(word, { minLength, maxLength: 6 }).map((list) => list.join(' '));
    const property = fc.asyncProperty(fc.array(words(1), { maxLength: 8 }), words(3), async (texts, question) => {
      const notes = new Library(texts.map((text, number) => [`${number}.md`, text]));
      expect(await notes.ranked(question)).toEqual(expect.arrayContaining(await notes.exact(question)));
    });
    await fc.assert(property, { numRuns: 100 });
  });
});

describe('inflections', () => {
  test.each([
    ['How are the libraries organised?', 'We keep a library.'],
    ['who was running there', 'She runs daily.'],
    ['Wo sind die Häuser?', 'Das Haus ist alt.'],
    ['Wo ist meine Rechnung?', 'Die Stromrechnungen sind bezahlt.'],
    ['Où sont les chevaux ?', 'Le cheval est dans le pré.'],
    ['¿Dónde están las canciones?', 'La canción es de mi madre.'],
    ['Dove sono i libri?', 'Il libro è sul tavolo.'],
    ['Onde estão as reuniões?', 'A reunião é na sala.'],
    ['Waar zijn de boeken?', 'Het boek is oud.'],
    ['Var är bilarna nu?', 'Bilen är gammal.'],
    ['Missä on talossa sauna?', 'Talo on vanha.'],
    ['Kitapları nerede ve nasıl?', 'Bu kitap çok eski.'],
    ['Где мои заметки?', 'Это было в заметках.'],
    ['Πού είναι οι σημειώσεις;', 'Η σημείωση είναι εδώ.'],
    ['أين هو الكتاب', 'هذا كتاب قديم'],
    ['Gdzie są moje rachunki?', 'Zapłaciłem rachunek.'],
    ['明天的天气怎么样？', '今天天气很好。'],
    ['猫はどこで寝ていますか？', '黒い猫が走る。'],
    ['내 책은 어디 있나요', '책을 샀다.'],
    ['วันนี้อากาศเป็นอย่างไร', 'อากาศดีมาก'],
  ])('%s finds %s', async (question, text) => {
    const library = new Library({ 'a.md': 'Nothing of the kind.', 'b.md': text.normalize('NFD') });
    const { matches, notice = '' } = await library.search(question);
    expect(matches).toMatchObject([{ path: 'b.md', text: text.normalize('NFD') }]);
    expect(notice).not.toContain('Also tried');
  });

  test('the word itself goes before an inflection, and that before a longer word', async () => {
    const library = new Library({ 'a.md': 'gardenia', 'b.md': 'gardening', 'c.md': 'garden' });
    expect(await library.ranked('where is the garden')).toEqual(['c.md', 'b.md', 'a.md']);
  });

  test('one word that no file has finds the compounds that hold it', async () => {
    const library = new Library({
      'a.md': 'Intro\n\nDie Stromrechnung ist da.',
      'hidden/b.md': 'Gasrechnung Gasrechnung',
    });
    expect(await library.search('rechnung')).toMatchObject({
      notice: expect.stringMatching(/Also tried: stromrechnung\.$/),
      matches: [{ path: 'a.md', line: 3 }],
    });
  });
});

describe('what ranks', () => {
  test('words in one sentence go before the same words far apart', async () => {
    const apart = ['kale', padding(150), 'sown', padding(150), 'frost'].join(' ');
    const library = new Library({ 'a.md': apart, 'b.md': `${padding(300)} kale sown frost` });
    expect(await library.ranked('kale sown frost')).toEqual(['b.md', 'a.md']);
  });

  test('a short note that lacks a word goes before a long list that has them all', async () => {
    const list = ['kale', 'sown', 'frost'].map((word) => `${padding(2000)}\n- ${word}`).join('\n');
    const library = new Library({ 'List.md': list, 'Note.md': 'Kale is sown early.', 'x.md': padding(20) });
    expect(await library.ranked('kale sown frost')).toEqual(['Note.md', 'List.md']);
  });

  test('rare words that one file has together go before a title that has one of them', async () => {
    const others = Array.from({ length: 400 }, (_, number) => [`${number}.md`, padding(20)]);
    const all = ['quince', 'medlar', 'sloe'].map((word) => `${padding(300)} ${word}`).join(' ');
    const library = new Library([...others, ['Quince.md', 'quince'], ['All.md', all]]);
    expect(await library.ranked('sloe quince medlar')).toEqual(['All.md', 'Quince.md']);
  });

  test('hidden files do not decide the language', async () => {
    const shown = { 'a.md': 'kinder', 'b.md': 'kind', 'c.md': 'garten' };
    const hidden = { 'hidden/de.md': 'Die kinder und der garten sind in der stadt, und die kinder sind im garten.' };
    const question = 'kinder garten stadt';
    expect(await new Library({ ...shown, ...hidden }).search(question)).toEqual(
      await new Library(shown).search(question),
    );
  });
});

describe('other phrasings', () => {
  const files = { 'both.md': 'refund money', 'a.md': 'money', 'b.md': 'refund', 'no.md': 'fig' };

  test('are one ranking, led by what several find', async () => {
    const { matches, total } = await openGate({ files }).call('search', { query: 'money', also: ['refund'] });
    expect([matches[0].path, total]).toEqual(['both.md', 3]);
  });

  test('are refused when they are too many or malformed', async () => {
    const { call } = openGate({ files });
    expect(await call('search', { query: 'a', also: Array(11).fill('b') })).toMatchObject({
      message: expect.stringContaining('also'),
    });
    expect(await call('search', { query: 'a', also: ['c', '(b'] })).toMatchObject({
      code: 'invalid_argument',
      message: expect.stringMatching(/^In also\[1\]/),
      position: 1,
    });
  });
});

describeRealVaults('on the help vault', () => {
  let call;
  beforeAll(() => ({ call } = openGate({ root: realVault('help') })));

  test.each([
    ['Can I search with regex?', 'Plugins/Search.md', /regex/],
    ['How do I put a YouTube clip inside my note?', 'Editing and formatting/Embed web pages.md', /embed a YouTube/i],
  ])('%s', async (query, path, text) => {
    expect((await call('search', { query })).matches[0]).toMatchObject({ path, text: expect.stringMatching(text) });
  });
});
