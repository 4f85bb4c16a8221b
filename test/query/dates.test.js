import { execFileSync } from 'node:child_process';
import { buildSync } from 'esbuild';

/** Jest cannot change its own time zone, so this runs in a process of its own. */
test('dates are local, also on the day that the clocks change', () => {
  const contents = `
    import { dateText, lengthIn, parseDate, parseDuration, shift, startOfDay } from '../../src/query/dates';
    import { Duration } from '../../src/query/values';
    const before = parseDate('2031-03-09');
    const after = shift(before, parseDuration('1d'), 1);
    const between = new Duration(0, 0, after.time - before.time, before.time);
    console.log(JSON.stringify({
      midnight: new Date(before.time).toISOString(),
      next: dateText({ ...after, hasTime: true }),
      byHours: dateText(shift(before, parseDuration('24h'), 1)),
      days: lengthIn(between, 'days'),
      hours: lengthIn(between, 'hours'),
      today: dateText(startOfDay(Date.parse('2031-03-05T05:30:00Z'))),
    }));`;
  const { outputFiles } = buildSync({
    stdin: { contents, resolveDir: __dirname },
    bundle: true,
    platform: 'node',
    write: false,
  });
  const env = { ...process.env, TZ: 'America/Los_Angeles' };
  expect(JSON.parse(execFileSync(process.execPath, { input: outputFiles[0].text, env }))).toEqual({
    midnight: '2031-03-09T08:00:00.000Z',
    next: '2031-03-10T00:00:00',
    byHours: '2031-03-10T01:00:00',
    days: 1,
    hours: 23,
    today: '2031-03-04',
  });
});
