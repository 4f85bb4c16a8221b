import { Library } from './support';

describe('ranking', () => {
  test('a title goes before an alias, a heading or tag, and the text', async () => {
    const library = new Library({
      'a.md': 'one kiwi two',
      'b.md': '# kiwi\none two',
      'c.md': '---\naliases: [Kiwi]\n---\none',
      'Kiwi.md': 'one two three',
      'd.md': 'one two #kiwi',
    });
    expect(await library.ranked('kiwi')).toEqual(['Kiwi.md', 'c.md', 'd.md', 'b.md', 'a.md']);
  });

  test('the whole title goes before a part of it, a longer one and a reordering', async () => {
    const files = ['Git.md', 'Git Vault.md', 'Vault Git.md', 'Vault Git Tips.md'].map((path) => [path, 'vault git']);
    expect((await new Library(files).ranked('vault git')).slice(0, 2)).toEqual(['Vault Git.md', 'Git Vault.md']);
  });

  test('a whole word goes before word beginnings, and the middle of a word is no match', async () => {
    const library = new Library({ 'a.md': 'category catalog cats', 'b.md': 'the cat sat on a mat', 'c.md': 'bobcat' });
    expect(await library.ranked('cat')).toEqual(['b.md', 'a.md']);
  });

  test('a rare word counts for more than a common one, and ties go by path', async () => {
    const library = new Library({ 'c.md': 'usual', 'z.md': 'rare', 'a.md': 'usual', 'b.md': 'usual' });
    expect(await library.ranked('usual OR rare')).toEqual(['z.md', 'a.md', 'b.md', 'c.md']);
  });

  test('a folder narrows the matches and keeps their scores', async () => {
    const library = new Library({ 'Home/a.md': 'plum', 'Homework/b.md': 'plum pie', 'c.md': 'fig' });
    expect((await library.search('plum', 'Home')).matches).toEqual([(await library.search('plum')).matches[0]]);
  });
});

describe('folding', () => {
  test.each([
    ['Café crème', 'CAFE creme'],
    ['cafe', 'café'],
    ['Straße', 'strasse'],
    ['ΟΔΟΣ', 'οδός'],
    ['İstanbul', 'istanbul'],
    ['Łódź Søren', 'lodz soren'],
    ['ﬁne ＡＢＣ', 'fine abc'],
    ['don’t', "don't"],
    ['Brand™ name', '"brand"'],
    ['Покупки', 'покуп'],
    ['שָׁלוֹם', 'שלום'],
    ['今天的天气很适合散步', '天气'],
    ['今天的天气很适合散步', '很适合散步'],
    ['黒い猫が寝ている', '猫'],
    ['黒い猫が寝ている', '猫が寝'],
    ['ｶﾞｲﾄﾞ', 'ガイド'],
    ['使用Obsidian插件', 'obsidian'],
    ['서울에서 만나요', '서울'],
    ['서울에서 만나요', '울'],
    ['วันนี้อากาศดีมาก', 'อากาศ'],
    ['วันนี้อากาศดีมาก', 'ม'],
    ['𠮷野家 🧭', '𠮷'],
    ['𠮷野家 🧭', '🧭'],
    [`${'x'.repeat(60)}yz`, `${'x'.repeat(60)}y`],
  ])('%s is found by %s, in NFC and NFD', async (text, query) => {
    const library = new Library({ 'c.md': text.normalize('NFC'), 'd.md': text.normalize('NFD'), 'e.md': 'other' });
    expect(await library.exact(query)).toEqual(['c.md', 'd.md']);
    expect(await library.exact(query.normalize('NFD'))).toEqual(['c.md', 'd.md']);
  });

  test.each([
    ['气天', '天气'],
    ['天气 气很', '天气很'],
    ['かき', 'がき'],
    ['ดี', 'ดู'],
    [`${'x'.repeat(60)}z`, `${'x'.repeat(60)}y`],
  ])('%s is not found by %s', async (text, query) => {
    expect(await new Library({ 'a.md': text }).exact(query)).toEqual([]);
  });
});

describe('near matches', () => {
  const library = new Library({
    'Lighthouse keeping.md': 'the lamp is tall',
    'Sync.md': 'the way to restore a deleted note',
    'Other.md': 'the rest, 2031',
    'zh.md': '今天的天气很适合散步',
  });

  test.each(['lihgthouse', 'lighthuse keeping', 'ligthouze', 'kighthouse', 'lmap'])('%s', async (query) => {
    const { notice, matches } = await library.search(query);
    expect(notice).toMatch(/near matches\. Also tried: (lighthouse|lamp)\.$/);
    expect(matches[0].path).toBe('Lighthouse keeping.md');
  });

  test('a sentence finds the note with its telling words, and not those with only its common ones', async () => {
    const { notice, matches } = await library.search('How can I restore the deleted journal?');
    expect(notice).toMatch(/^No file has all of these words/);
    expect(matches.map((match) => match.path)).toEqual(['Sync.md']);
    expect(await library.ranked('明天天气怎么样')).toEqual(['zh.md']);
  });

  test.each(['"lihgthouse"', 'lihgthouse -rest', 'match-case:Lamp', '2032', 'zzzzzz'])('%s has none', async (query) => {
    expect(await library.search(query)).toEqual({ notice: undefined, total: 0, matches: [] });
  });
});

describe('snippets', () => {
  const first = async (text, query) => (await new Library({ 'Note.md': text }).search(query)).matches[0];
  const text =
    '---\r\ntopic: pear fig\r\n---\r\n# Top\r\npear\r\n\r\n## Cafe\u0301\r\n  pear and plum \r\n- [ ] pear\r\n';

  test.each([
    ['pear', { line: 5, heading: 'Top', text: 'pear' }],
    ['pear plum', { line: 8, text: 'pear and plum' }],
    ['pulm', { line: 8 }],
    ['/plum $/', { line: 8 }],
    ['/café/', { line: 7 }],
    ['task:pear', { line: 9, text: '- [ ] pear' }],
    ['fig', { line: 2, text: 'topic: pear fig' }],
    ['[topic]', { line: 2 }],
    ['note', { line: 5, text: 'pear' }],
    ['top', { line: 4, text: '# Top\npear' }],
  ])('%s', async (query, expected) => {
    expect(await first(text, query)).toMatchObject(expected);
  });

  test('a long line is cut around the match, between characters', async () => {
    for (const padding of ['🧭'.repeat(3000), `${'🧭'.repeat(3000)}.`, 'e\u0301   '.repeat(3000)]) {
      const { text: snippet, line } = await first(`${'filler\n'.repeat(999)}${padding} plum ${padding}`, 'plum');
      expect(line).toBe(1000);
      expect(snippet).toMatch(/^….+ plum .+…$/u);
      expect(snippet.length).toBeLessThanOrEqual(202);
      expect(snippet).not.toMatch(/[\ufffd\p{Cs}]/u);
    }
  });
});
