import fc from 'fast-check';
import { openGate } from '../support/gate';
import { Library } from './support';

const BADGE = '[![kanban](https://img.example/kanban.svg)](https://example.org/kanban)';
const shown = async (text, query, path = 'Note.md') => (await new Library({ [path]: text }).search(query)).matches[0];

describe('the passage', () => {
  test('is prose, not a badge, a label or a comment', async () => {
    const text = `${BADGE}\n%% kanban %%\nID: \`kanban\`\n\nMake [kanban](https://example.org) boards. ${BADGE}\n`;
    expect(await shown(text, 'kanban')).toMatchObject({ line: 5, text: 'Make kanban boards.' });
  });

  test("is the note's opening when its name matches and its prose does not", async () => {
    expect(await shown(`${BADGE}\n\nCards in lanes.\n`, 'kanban', 'Kanban.md')).toMatchObject({
      text: 'Cards in lanes.',
    });
  });

  test('shows an address when that is what was asked for', async () => {
    expect(await shown(`Cards in lanes.\n${BADGE}\n`, 'img.example')).toMatchObject({ line: 2, text: BADGE });
  });

  test('keeps code and text in angle brackets', async () => {
    const text = 'Use `[a](b)` or a List<Item> for the lanes of a board.';
    expect(await shown(text, 'lanes')).toMatchObject({ text });
  });

  test('of a question has most of its words, and runs on to the end of the paragraph', async () => {
    const text = 'Kale is green.\r\n\r\nKale is sown before the\r\nlast cold night.\r\n- other\r\n';
    const expected = { line: 3, text: 'Kale is sown before the\nlast cold night.' };
    expect(await shown(text, 'When is kale sown?')).toMatchObject(expected);
  });

  test('of a question is found deep in a long note', async () => {
    const text = `Kale is green.\n${'Nothing here.\n'.repeat(9000)}\nKale is sown in April.\n\n${'More.\n'.repeat(900)}`;
    expect(await shown(text, 'When is kale sown?')).toMatchObject({ line: 9003, text: 'Kale is sown in April.' });
  });
});

describe('matching lines', () => {
  const files = {
    'a.md': '\ufeffplum one\r\nfig\r\n- [ ] plum two\r\n- [x] plum and pear\r\nend',
    'b.md': 'plum',
    'long.md': Array.from({ length: 300 }, (_, number) => `quince ${number} ${'x'.repeat(150)}`).join('\n'),
  };
  let call;
  beforeAll(() => ({ call } = openGate({ files })));
  const linesOf = async (args) =>
    (await call('search', args)).matches.map(({ lines }) => lines?.map(({ line }) => line));

  test('come with context when the path is one file', async () => {
    const { matches } = await call('search', { query: 'plum', path: 'a.md' });
    expect(matches).toMatchObject([{ path: 'a.md', total_lines: 3 }]);
    expect(matches[0].lines).toEqual([
      { line: 1, text: 'plum one', after: 'fig' },
      { line: 3, text: '- [ ] plum two', before: 'fig', after: '- [x] plum and pear' },
      { line: 4, text: '- [x] plum and pear', before: '- [ ] plum two', after: 'end' },
    ]);
  });

  test.each([
    [{ query: 'fig' }, [undefined]],
    [{ query: 'plum', path: 'a.md', lines: 0 }, [undefined]],
    [{ query: 'plum file:a.md', lines: 2 }, [[1, 3]]],
    [{ query: 'plum file:a.md', context: 0 }, [[1, 3, 4]]],
    [{ query: 'plum pear', lines: 1 }, [[4]]],
    [{ query: 'task-todo:plum', path: 'a.md' }, [[3]]],
    [{ query: 'line:(plum pear)', path: 'a.md' }, [[4]]],
    [{ query: '/^(fig|end)$/', path: 'a.md' }, [[2, 5]]],
    [{ query: 'where are the figs', path: 'a.md' }, [[2]]],
    [{ query: 'fig', also: ['pear'], path: 'a.md' }, [[2, 4]]],
  ])('%j', async (args, expected) => {
    expect(await linesOf(args)).toEqual(expected);
  });

  test('of one file are paged without gaps, and a page stays small', async () => {
    const seen = [];
    let cursor;
    do {
      const reply = await call('search', { query: 'quince', path: 'long.md', lines: 1000, cursor });
      expect(JSON.stringify(reply).length).toBeLessThan(12_000);
      seen.push(...reply.matches[0].lines.map(({ line }) => line));
      cursor = reply.next_cursor;
    } while (cursor);
    expect(seen).toEqual(Array.from({ length: 300 }, (_, number) => number + 1));
  });

  test('are the lines that hold the word, however the file was saved', async () => {
    const line = fc.array(fc.constantFrom('plum', 'PLÚM', 'fig', 'e\u0301', '   ', 'ﬁ'.repeat(3000)), { maxLength: 4 });
    const property = fc.asyncProperty(fc.array(line), fc.constantFrom('\n', '\r\n'), async (lines, lineBreak) => {
      const library = new Library({ 'a.md': lines.map((words) => words.join(' ')).join(lineBreak) });
      const expected = lines.flatMap((words, at) => (words.some((word) => /^pl/i.test(word)) ? at + 1 : []));
      for (const query of ['plum', '/pl.m/']) {
        const wanted = { first: 0, count: 99, context: 1, characters: Infinity };
        const [match] = await (await library.results(query)).matches(0, 1, wanted);
        expect(match?.lines.map((one) => one.line) ?? []).toEqual(expected);
      }
    });
    await fc.assert(property, { numRuns: 40 });
  });
});
