import fc from 'fast-check';
import { LIMITS } from '../../src/base/limits';
import { JsonMessage } from '../../src/base/json-message';

function messageOf(text, chunkSize = 65_536) {
  const bytes = Buffer.from(text);
  const message = new JsonMessage();
  for (let at = 0; at < bytes.length; at += chunkSize) message.push(bytes.subarray(at, at + chunkSize));
  return message;
}

test('any JSON survives any chunking, and its id is found behind its params', () => {
  const params = fc.tuple(
    fc.jsonValue({ maxDepth: 5, stringUnit: 'binary' }),
    fc.string({ unit: fc.constantFrom(...'"\\[]{},') }),
  );
  fc.assert(
    fc.property(params, fc.string(), fc.integer({ min: 1, max: 9 }), (params, id, chunkSize) => {
      const text = JSON.stringify({ params, id });
      const message = messageOf(text, chunkSize);
      expect(message.parse()).toEqual(JSON.parse(text));
      expect(message.envelope()).toEqual({ params: [], id });
    }),
  );
});

test('depth and values are counted outside strings only', () => {
  const nested = (depth) => '['.repeat(depth) + ']'.repeat(depth);
  expect(messageOf(nested(LIMITS.nesting)).parse()).toHaveLength(1);
  expect(() => messageOf(nested(LIMITS.nesting + 1)).parse()).toThrow('levels');
  expect(() => messageOf(JSON.stringify(Array(LIMITS.requestValues + 1).fill(0))).parse()).toThrow('values');
  const note = '\\"[{,'.repeat(LIMITS.requestValues);
  expect(messageOf(`\uFEFF${JSON.stringify([note])}`).parse()[0] === note).toBe(true);
});
