import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import * as z from 'zod';
import { SharedMap } from '../../src/state/shared-map';
import { tempFolder } from '../support/folders';

const open = (file) => new SharedMap(file, z.number());
const contents = (map) => Object.fromEntries(map.entries());

test('processes that take turns agree with a plain map', async () => {
  const write = fc.tuple(fc.nat(2), fc.constantFrom('a', 'b', 'c\n"'), fc.option(fc.nat(), { nil: undefined }));
  const property = fc.asyncProperty(fc.array(write, { maxLength: 20 }), async (writes) => {
    const file = path.join(tempFolder(), 'in', 'map.jsonl');
    const [maps, model] = [[open(file), open(file), open(file)], {}];
    for (const [who, key, value] of writes) {
      await maps[who].load();
      maps[who].set(key, (model[key] = value));
      expect(await maps[who].save()).toBe(true);
    }
    for (const map of [...maps, open(file)]) {
      await map.load();
      expect(contents(map)).toEqual(model);
    }
  });
  await fc.assert(property, { numRuns: 30 });
});

test('the file stays small, and a line that its rewriting dropped is written again', async () => {
  const file = path.join(tempFolder(), 'map.jsonl');
  const [busy, other] = [open(file), open(file)];
  for (let count = 0; count < 2500; count++) {
    busy.set('count', count);
    await busy.save();
  }
  expect(fs.readFileSync(file, 'utf8').match(/count/g).length).toBeLessThan(1100);
  const before = fs.readFileSync(file);
  await other.load();
  other.set('late', 1);
  await other.save();
  fs.rmSync(file);
  fs.writeFileSync(file, before);
  await other.load();
  await other.save();
  await busy.load();
  expect(contents(busy)).toEqual({ count: 2499, late: 1 });
});

test('a long file is read whole, whatever the length of its lines, and an unfinished line once it ends', async () => {
  const file = path.join(tempFolder(), 'map.jsonl');
  const lengths = [...Array.from({ length: 3000 }, (_, at) => at % 97), 200_000, 5, 70_000];
  const entries = lengths.map((length, at) => [`${at}${'é'.repeat(length)}`, at]);
  const text = entries.map(([key, value]) => `${JSON.stringify([1, key, value])}\n`).join('');
  const map = open(file);
  fs.writeFileSync(file, text.slice(0, -10));
  await map.load();
  expect(map.entries()).toEqual(entries.slice(0, -1));
  expect(map.isBehind()).toBe(false);
  fs.appendFileSync(file, text.slice(-10));
  await map.load();
  expect(map.entries()).toEqual(entries);
});

/** Has `map` rewrite its file, and runs `meanwhile` when the new file is full but not yet in place. */
async function rewrite(map, meanwhile) {
  const { open } = fs.promises;
  jest.spyOn(fs.promises, 'open').mockImplementationOnce(async (...args) => {
    const handle = await open(...args);
    return Object.assign(handle, { datasync: meanwhile });
  });
  for (let count = 0; fs.promises.open.mock.calls.length === 0; count++) {
    map.set('count', count);
    expect(await map.save()).toBe(true);
  }
  jest.restoreAllMocks();
}

test.each([
  ['a key that is deleted', ({ map }) => map.set('a', undefined), undefined],
  ['a line that another process adds', ({ other }) => (other.set('a', 2), other.save()), 2],
  ['what is stored, if the disk fills', () => Promise.reject(new Error('ENOSPC')), 1],
])('a rewriting of the file keeps %s meanwhile', async (_name, meanwhile, stored) => {
  const file = path.join(tempFolder(), 'map.jsonl');
  const [map, other, later] = [open(file), open(file), open(file)];
  map.set('a', 1);
  await map.save();
  await other.load();
  await rewrite(map, () => meanwhile({ map, other }));
  await map.save();
  await later.load();
  expect(later.get('a')).toBe(stored);
  expect(fs.readdirSync(path.dirname(file))).toEqual(['map.jsonl']);
});

test('a save of many lines is written whole, off the thread, and is not read back', async () => {
  const file = path.join(tempFolder(), 'map.jsonl');
  const [map, other] = [open(file), open(file)];
  for (let at = 0; at < 900; at++) map.set(`é${at}`, at);
  const atOnce = jest.spyOn(fs, 'writeFileSync');
  expect(await map.save()).toBe(true);
  expect(atOnce).not.toHaveBeenCalled();
  atOnce.mockRestore();
  expect(map.isBehind()).toBe(false);
  await other.load();
  expect(other.entries()).toEqual(map.entries());
});
