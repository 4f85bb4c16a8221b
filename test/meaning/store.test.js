import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { VectorStore } from '../../src/embedding/vector-store';
import { Vectors } from '../../src/embedding/vectors';
import { tempFolder } from '../support/folders';
import { toyVector } from './support';

const SAMPLE = toyVector('sample', { width: 32 });
const vectorOf = (text) => toyVector(text, { width: 32 });
const newFile = () => path.join(tempFolder(), 'vectors.txt');

function holds(store, note, text) {
  const slot = store.get(note, text);
  return slot !== undefined && store.vectors.similarity(slot, store.vectors.put(vectorOf(text))) > 0.9999;
}

test('similarity is the cosine, at any width and scale', async () => {
  const dot = (a, b) => a.reduce((sum, value, at) => sum + value * b[at], 0);
  const scale = fc.constantFrom(1e-9, 1, 1e9);
  const property = fc.asyncProperty(fc.integer({ min: 8, max: 1100 }), fc.lorem(), scale, async (width, text, by) => {
    const [a, b] = [toyVector(text, { width }), toyVector(`${text} more`, { width }).map((value) => value * by)];
    const vectors = await Vectors.create(width);
    const cosine = dot(a, b) / Math.sqrt(dot(a, a) * dot(b, b));
    expect(vectors.similarity(vectors.put(a), vectors.put(b))).toBeCloseTo(cosine, 1.5);
    expect(vectors.similarity(vectors.put(a), vectors.put(a.map(() => 0)))).toBe(0);
  });
  await fc.assert(property, { numRuns: 20 });
});

test('processes that share the file learn of each other’s vectors, also after it is rewritten', async () => {
  const file = newFile();
  const [one, other] = [await VectorStore.open(file, SAMPLE), await VectorStore.open(file, SAMPLE)];
  for (let n = 0; n < 300; n++) one.add(`${n}.md`, 'pond', vectorOf('pond'));
  await other.takeInNewLines();
  expect(holds(other, '299.md', 'pond')).toBe(true);

  await other.keepPaths(['1.md']);
  fs.writeFileSync(`${file}.killed.tmp`, 'half');
  fs.utimesSync(`${file}.killed.tmp`, 1000, 1000);
  await other.compact();
  expect(fs.readdirSync(path.dirname(file))).toEqual(['vectors.txt']);
  expect(fs.readFileSync(file, 'utf8').match(/.+/g)).toHaveLength(2);
  other.add('New.md', 'mill', vectorOf('mill'));
  await one.takeInNewLines();
  expect([holds(one, 'New.md', 'mill'), holds(await VectorStore.open(file, SAMPLE), '1.md', 'pond')]).toEqual([
    true,
    true,
  ]);
});

test('a line from a process that still has the old model is never used', async () => {
  const file = newFile();
  const old = await VectorStore.open(file, vectorOf('other'));
  const current = await VectorStore.open(file, SAMPLE);
  old.add('A.md', 'pond', vectorOf('pond'));
  await current.takeInNewLines();
  expect(current.get('A.md', 'pond')).toBeUndefined();
});

test('the stored format is read', async () => {
  const file = newFile();
  fs.copyFileSync(path.join(__dirname, '../fixtures/v1/vectors.txt'), file);
  expect(holds(await VectorStore.open(file, SAMPLE), 'A.md', 'pond')).toBe(true);
});
