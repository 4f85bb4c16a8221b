import fc from 'fast-check';
import { blockBatches, parser, walkBlocks, walkBlocksInSteps } from '../../src/markdown/blocks';

const line = fc.constantFrom(
  ...[
    '',
    '',
    'text',
    '# h',
    '===',
    '---',
    '- a',
    '- [ ] t',
    '  - b',
    '  more',
    '    code',
    '1. one',
    '2. two',
    '> q',
    '> - i',
    '>',
  ],
  ...['- a | b', '-|-', '--- | ---', '* c', '-', '[^n]: note', '^id', '- x ^id', '\t- deep'],
  ...['- - n', '    - c', '   3. x', '  | a | b |', '  |---|---|', '- | a | b |', '> # h', '  > q', '- ```', '  -'],
  ...['```', '  ```', '$$', '%%', '  %%', '%% open', '| a | b |', '|---|---|', '<div>', '<!--', '-->'],
);

/** Each block, with the place of its container among them. */
function blocksOf(walk) {
  const blocks = [];
  walk((block) => blocks.push(block));
  return blocks.map(
    ({ type, start, end, line, parent }) => `${type} ${start} ${end} ${line} ${blocks.indexOf(parent)}`,
  );
}

test('a text walked in windows has the blocks that it has in one go', () => {
  const property = fc.property(
    fc.array(line, { minLength: 5, maxLength: 40 }),
    fc.constantFrom('\n', '\r\n'),
    fc.integer({ min: 1, max: 60 }),
    (lines, ending, window) => {
      const text = lines.join(ending);
      expect(blocksOf((visit) => [...walkBlocksInSteps(text, 0, visit, false, window)])).toEqual(
        blocksOf((visit) => walkBlocks(text, 0, visit)),
      );
    },
  );
  fc.assert(property, { numRuns: 10_000 });
});

test('a quote that looks past the end of a window leaves no place to go on at', () => {
  const text = '> # h\nlazy\n> a\n> b\n> c\nlazy\n';
  expect(blocksOf((visit) => [...walkBlocksInSteps(text, 0, visit, false, 16)])).toEqual(
    blocksOf((visit) => walkBlocks(text, 0, visit)),
  );
});

test.each([
  ['list', '', '- item\n'],
  ['list under one item', '- top\n', '  - item\n'],
  ['table', '| a |\n|---|\n', '| row |\n'],
])('a long %s is parsed a window at a time', (_, head, line) => {
  const tokenize = jest.spyOn(parser.block, 'tokenize');
  const lines = [...blockBatches(head + line.repeat(1000), 0, false, 100)].flat().at(-1).end / line.length;
  const mostLines = Math.max(...tokenize.mock.calls.map(([, , end]) => end));
  tokenize.mockRestore();
  expect(lines).toBeGreaterThan(999);
  expect(mostLines).toBeLessThan(25);
});
