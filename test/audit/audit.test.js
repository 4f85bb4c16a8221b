import fs from 'node:fs';
import path from 'node:path';
import { Audit } from '../../src/audit/audit';
import { childProgram } from '../state/children';
import { onCleanUp, tempFolder } from '../support/folders';

const denial = { kind: 'list-entry', whose: 'vault', list: 'read', pattern: 'Secret.md', allowed: false };

const call = { time: 1_900_000_000_000, agent: 'a', operation: 'read', path: 'Secret.md', code: 'ok', bytes: 3, ms: 2 };

function openAudit(dir = tempFolder(), retention = undefined) {
  const clock = { time: 0 };
  const audit = new Audit(dir, 'work', () => clock.time, retention);
  onCleanUp(() => audit.close());
  return { audit, clock };
}

test('a hidden read is a denial, and no metric or event holds a path', async () => {
  const { audit } = openAudit();
  const events = [];
  const stop = audit.subscribe((event) => events.push(event));
  audit.record({ ...call, agent: 'a"\\\n', code: 'not_found', denial });
  audit.record({ ...call, code: 'throttled' });
  stop();
  audit.record({ ...call, code: 'not_found' });
  expect((await audit.entries()).map(({ code }) => code)).toEqual(['acl_denied', 'throttled', 'not_found']);
  expect(events.map(({ type }) => type)).toEqual([
    'tc.acl.denied',
    'tc.tool.call.completed',
    'tc.rate_limit.hit',
    'tc.tool.call.completed',
  ]);
  expect(audit.metrics().split('\n')).toEqual(
    expect.arrayContaining([
      String.raw`acl_denied_total{vault="work",agent="a\"\\\n",operation="read"} 1`,
      'rate_limit_hits_total{vault="work",agent="a",operation="read"} 1',
      'tool_call_duration_seconds_bucket{vault="work",operation="read",le="0.001"} 0',
      'tool_call_duration_seconds_bucket{vault="work",operation="read",le="0.005"} 3',
    ]),
  );
  expect(audit.metrics() + JSON.stringify(events)).not.toContain('Secret');
});

test.each(['unauthorized', 'forbidden', 'throttled'])('a flood of %s calls is counted, not logged', async (code) => {
  const { audit, clock } = openAudit();
  for (let i = 0; i < 5000; i++) audit.record({ ...call, code });
  audit.record(call);
  clock.time += 60_000;
  audit.record({ ...call, code });
  expect((await audit.entries()).slice(30)).toEqual([
    call,
    { ...call, code, path: undefined, repeats: 4970 },
    { ...call, code },
  ]);
  expect(audit.metrics()).toContain(`code="${code}"} 5001`);
});

test('a version 1 log opens, and its torn last line costs no other entry', async () => {
  const dir = tempFolder({
    'audit/audit-000001.jsonl': fs.readFileSync(path.resolve(__dirname, '../fixtures/v1/audit.jsonl')),
  });
  const { audit } = openAudit(dir);
  expect(await audit.entries()).toEqual([call]);
  audit.record({ ...call, path: 'line\nbreak' });
  expect(await audit.entries()).toEqual([call, { ...call, path: 'line\nbreak' }]);
});

test('rotation keeps the newest entries and bounds the rest', async () => {
  const { audit } = openAudit(tempFolder(), { segmentBytes: 2000, entries: 50 });
  for (let bytes = 1; bytes <= 300; bytes++) {
    audit.record({ ...call, bytes });
    if (bytes % 5) continue;
    const kept = (await audit.entries()).map((entry) => entry.bytes);
    expect(kept).toEqual(kept.map((_, index) => bytes - kept.length + index + 1));
    expect(kept.length).toBeGreaterThanOrEqual(Math.min(bytes, 50));
    expect(kept.length).toBeLessThan(90);
  }
});

test('processes share the log through rotations, and flush it as they exit', async () => {
  const start = childProgram(`
    import { Audit } from './src/audit/audit';
    const [dir, agent] = process.argv.slice(2);
    const audit = new Audit(dir, 'work', Date.now, { segmentBytes: 5000, entries: 1e5 });
    (function next(bytes) {
      audit.record({ ...${JSON.stringify(call)}, agent, bytes });
      if (bytes === 500) process.exit(0);
      setImmediate(next, bytes + 1);
    })(1);
  `);
  const dir = tempFolder();
  await Promise.all(['a', 'b', 'c'].map((agent) => start(dir, agent).ended));
  const entries = await openAudit(dir).audit.entries();
  expect([entries.length, new Set(entries.map(({ agent, bytes }) => agent + bytes)).size]).toEqual([1500, 1500]);
});

test('entries wait while the log cannot be written', async () => {
  const dir = tempFolder({ audit: 'a file in the way' });
  const { audit } = openAudit(dir);
  audit.record(call);
  audit.close();
  fs.rmSync(path.join(dir, 'audit'));
  expect(await audit.entries()).toEqual([call]);
});
