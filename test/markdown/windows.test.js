import fc from 'fast-check';
import { isProse, walkBlocks, walkBlocksInSteps } from '../../src/markdown/blocks';
import { opensItem } from '../../src/markdown/parse';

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
  ...['```', '  ```', '$$', '%%', '  %%', '%% open', '| a | b |', '|---|---|', '<div>', '<!--', '-->'],
);

function proseOf(walk) {
  const seen = [];
  walk(
    (block) =>
      isProse(block) && seen.push([block.type, block.start, block.end, block.line, !block.parent, opensItem(block)]),
  );
  return seen;
}

test('a text walked in windows has the blocks that it has in one go', () => {
  const property = fc.property(
    fc.array(line, { minLength: 5, maxLength: 40 }),
    fc.constantFrom('\n', '\r\n'),
    fc.integer({ min: 1, max: 60 }),
    (lines, ending, window) => {
      const text = lines.join(ending);
      expect(proseOf((visit) => [...walkBlocksInSteps(text, 0, visit, window)])).toEqual(
        proseOf((visit) => walkBlocks(text, 0, visit)),
      );
    },
  );
  fc.assert(property, { numRuns: 10_000 });
});

test('a long list pauses many times', () => {
  expect([...walkBlocksInSteps('- item\n'.repeat(100_000), 0, () => undefined)].length).toBeGreaterThan(15);
});
