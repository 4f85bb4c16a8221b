import fc from 'fast-check';
import { walkBlocks, walkBlocksInSteps } from '../../src/markdown/blocks';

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
      expect(blocksOf((visit) => [...walkBlocksInSteps(text, 0, visit, window)])).toEqual(
        blocksOf((visit) => walkBlocks(text, 0, visit)),
      );
    },
  );
  fc.assert(property, { numRuns: 10_000 });
});

test('a long list pauses many times', () => {
  expect([...walkBlocksInSteps('- item\n'.repeat(100_000), 0, () => undefined)].length).toBeGreaterThan(15);
});
