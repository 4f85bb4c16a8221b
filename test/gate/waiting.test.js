import fs from 'node:fs';
import path from 'node:path';
import { Hiding } from '../../src/hiding/hiding';
import { notes, withHelper } from '../owner/service';

const files = notes('Home0/Bills.md', 'Work/Plan.md');
const acl = { readPaths: ['**', '!Home0'] };
/** More than the attempts that a call gets when a file changes under it. */
const TIMES = 7;

/** Runs `event` whenever a call has done its work and is about to answer or to write, up to `times` times. */
function duringCalls(times, event) {
  const { confirm } = Hiding.prototype;
  const count = { events: 0 };
  jest.spyOn(Hiding.prototype, 'confirm').mockImplementation(function () {
    if (count.events < times) event(count.events++);
    return confirm.call(this);
  });
  return count;
}

afterEach(() => jest.restoreAllMocks());

describe.each([
  ['a rename in Obsidian', ({ rename }, at) => rename(`Home${at}`, `Home${at + 1}`)],
  [
    'a change of the rules',
    ({ save, stored }, at) => save({ ...stored(), acl: { readPaths: [...acl.readPaths, `!Other${at}`] } }),
  ],
])('a call that meets %s', (_name, event) => {
  test.each([
    ['read', { path: 'Work/Plan.md' }, { text: 'text of Work/Plan.md\n' }],
    ['list', {}, { entries: [{ path: 'Work' }] }],
    ['search', { query: 'text' }, { matches: [{ path: 'Work/Plan.md' }] }],
  ])('waits, and %s answers', async (tool, args, reply) => {
    const service = await withHelper({ files, acl });
    const count = duringCalls(TIMES, (at) => event(service, at));
    expect(await service.call(tool, args)).toMatchObject(reply);
    expect(count.events).toBe(TIMES);
  });

  test('waits, and append writes once', async () => {
    const service = await withHelper({ files, acl });
    const count = duringCalls(TIMES, (at) => event(service, at));
    expect(await service.call('append', { path: 'Work/Plan.md', content: 'more' })).toHaveProperty('change');
    expect(fs.readFileSync(path.join(service.root, 'Work/Plan.md'), 'utf8').match(/more/g)).toHaveLength(1);
    expect(count.events).toBe(TIMES);
  });

  test('starts over though it has run for a minute, as behind the first index of a large vault', async () => {
    const service = await withHelper({ files, acl });
    const clock = skippingClock();
    duringCalls(1, (at) => (clock.skip(60_000), event(service, at)));
    expect(await service.call.files()).toEqual(['Work/Plan.md']);
  });

  test('gives up when that goes on for more than 30 seconds', async () => {
    const service = await withHelper({ files, acl });
    const clock = skippingClock();
    duringCalls(TIMES, (at) => (clock.skip(20_000), event(service, at)));
    expect(await service.call.files()).toBe('conflict');
  });
});

function skippingClock() {
  const now = performance.now.bind(performance);
  let skipped = 0;
  jest.spyOn(performance, 'now').mockImplementation(() => now() + skipped);
  return { skip: (ms) => (skipped += ms) };
}
