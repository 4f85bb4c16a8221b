import { RecentRecords } from '../../src/journal/recent-records';

test('a kept record holds no more memory than its own bytes', () => {
  const recent = new RecentRecords();
  const item = { bytes: 200 };
  recent.add(item, [Buffer.alloc(100), Buffer.alloc(100, 'x')]);
  const record = recent.records.get(item);
  expect([record.buffer.byteLength, record.toString('latin1', 100)]).toEqual([200, 'x'.repeat(100)]);
});
