import fc from 'fast-check';
import { bytesOfCells, copyOfCells, newCells } from '../../src/base/cells';

test('arrays start as zeros and never overlap', () => {
  const property = fc.property(fc.array(fc.nat(700), { maxLength: 30 }), (lengths) => {
    const arrays = lengths.map((length, number) => {
      const cells = newCells(length);
      expect([cells.length, cells.some(Boolean)]).toEqual([length, false]);
      return cells.fill(number + 1);
    });
    expect(arrays.every((cells, number) => cells.every((cell) => cell === number + 1))).toBe(true);
  });
  fc.assert(property);
});

test('small arrays share a few buffers', () => {
  const buffers = new Set(Array.from({ length: 100 }, () => newCells(20).buffer));
  expect(buffers.size).toBeLessThanOrEqual(2);
});

test('a copy has the whole cells of the bytes, wherever those begin', () => {
  const bytes = Buffer.from([9, 1, 2, 3, 4, 5, 6]).subarray(1);
  expect([...bytesOfCells(copyOfCells(bytes))]).toEqual([1, 2, 3, 4]);
});
