import fc from 'fast-check';
import { GateError } from '../../src/base/errors';
import { Library } from './support';

const FILES = {
  'Work/Standup.md':
    '---\nstatus: Draft\nduration: 3\ndue date: 2031-04-09\naliases: [Morning sync]\nauthor: "[[Ada Park]]"\n---\n' +
    '# Agenda\nmeeting about work #job/team\nHappyCat said "hello" twice\n\n# Later\nmix the flour\n\n' +
    '- [ ] call Bo\n- [x] email Cy\n',
  'Home/Club.md':
    '---\nstatus: [Published, Old]\nduration: 15\naliases:\nscore: -2\n---\n' +
    'meeting, personal meetup #myjob/team\nhappycat\n\nmix well\nadd flour\n\n- [x] call Di\n',
  'Home/2031-04-09.md': 'star  wars on 2031-04-09 in C++\n\nmix\n\n# Bake\nflour `#job`\nsee [[Club]]\n',
  'Home/photo 202209.jpg': '',
};
const [STANDUP, CLUB, DAY, PHOTO] = Object.keys(FILES);

const CASES = [
  ['meeting work', STANDUP],
  ['work OR meetup', STANDUP, CLUB],
  ['meeting work OR star wars', STANDUP, DAY],
  ['meeting (work OR meetup) personal', CLUB],
  ['meeting -work', CLUB],
  ['meeting -(work meetup)', STANDUP, CLUB],
  ['-meeting', DAY],
  ['meet', STANDUP, CLUB],
  ['"meet"'],
  ['"star wars"', DAY],
  ['"wars star"'],
  ['"said \\"hello\\" twice"', STANDUP],
  ['2031-04', STANDUP, DAY],
  ['04-2031'],
  ['c++', DAY],
  ['wars?', DAY],
  ['Standup.md', STANDUP],
  ['[[Club]]', DAY],
  ['photo', PHOTO],
  ['file:.jpg', PHOTO],
  ['file:2209', PHOTO],
  ['file:home'],
  ['path:"Home/2031"', DAY],
  ['path:Work\\Standup', STANDUP],
  ['path:/\\d{4}-\\d{2}/', DAY],
  ['content:standup'],
  ['content:"about work"', STANDUP],
  ['match-case:HappyCat', STANDUP],
  ['match-case:(HappyCat ignore-case:MEETING)', STANDUP],
  ['match-case:/happyc.t/', CLUB],
  ['/HAPPYC.T/', STANDUP, CLUB],
  ['/^mix$/', DAY],
  ['tag:#job', STANDUP],
  ['tag:JOB/team', STANDUP],
  ['tag:team'],
  ['tag:jo'],
  ['meeting -tag:job', CLUB],
  ['line:(mix flour)', STANDUP],
  ['line:(mix -flour)', CLUB, DAY],
  ['flour -line:(mix flour)', CLUB, DAY],
  ['block:(mix flour)', STANDUP, CLUB],
  ['section:(mix flour)', STANDUP, CLUB],
  ['section:(meeting flour)', CLUB],
  ['section:(later line:(mix flour))', STANDUP],
  ['section:(agenda line:(mix flour))'],
  ['task:call', STANDUP, CLUB],
  ['task:(call email)'],
  ['task-todo:call', STANDUP],
  ['task-done:(call OR email)', STANDUP, CLUB],
  ['task-todo:""', STANDUP],
  ['[aliases]', STANDUP, CLUB],
  ['[aliases:null]', CLUB],
  ['[aliases:morning]', STANDUP],
  ['[aliases:"morning"]'],
  ['[STATUS:draft OR Published]', STANDUP, CLUB],
  ['[status:/^old$/]', CLUB],
  ['[author OR score]', STANDUP, CLUB],
  ['[author:"Ada Park"]', STANDUP],
  ['[author:[[Ada Park]]]', STANDUP],
  ['meeting [duration:<5]', STANDUP],
  ['[duration:>5]', CLUB],
  ['[duration:>=3 <15]', STANDUP],
  ['[duration:15]', CLUB],
  ['[score:-2]', CLUB],
  ['[due date:<2031-05-01]', STANDUP],
  ['[due date:>2031-05-01]'],
  ['[constructor]'],
  ['__proto__'],
];

describe.each([
  ['LF', (text) => text],
  ['BOM and CRLF', (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`],
])('notes saved with %s', (_, save) => {
  const library = new Library(Object.entries(FILES).map(([path, text]) => [path, save(text)]));
  test.each(CASES.map(([query, ...paths]) => [query, paths]))('%s', async (query, paths) => {
    expect(await library.exact(query)).toEqual(paths.sort());
  });
});

describe('a bad query', () => {
  const library = new Library(FILES);

  test.each([
    ['one (two', 5, /no closing \)/],
    ['one two)', 8, /closes nothing/],
    ['one "two', 5, /never closed/],
    ['one OR', 7, /missing/],
    ['OR one', 1, /missing/],
    ['one tag:', 9, /missing/],
    ['()', 2, /missing/],
    ['[status:draft', 1, /no closing \]/],
    ['[n:>]', 5, /value is missing/],
    ['one /two', 5, /no closing \//],
    ['one /a(/', 5, /not valid/],
    ['one /a(?=b)/', 5, /lookahead/],
  ])('%s says where', async (query, position, message) => {
    await expect(library.search(query)).rejects.toMatchObject({
      code: 'invalid_argument',
      message: expect.stringMatching(message),
      details: { position },
    });
  });

  test('past a limit is refused', async () => {
    for (const query of ['a'.repeat(5000), `${'('.repeat(100)}a${')'.repeat(100)}`, '/a{900}/ '.repeat(2)]) {
      await expect(library.search(query)).rejects.toMatchObject({ code: 'too_large' });
    }
    await expect(library.search(' ')).rejects.toMatchObject({ code: 'invalid_argument' });
  });

  test('any text gets results or a well-formed refusal', async () => {
    const pieces = [...'()[]"/\\-:<>=#*.| \n天\u0301\0', '\ud83d', 'OR', 'mix', 'line:', 'tag:', 'task:', 'null', '[['];
    const queries = fc.array(fc.constantFrom(...pieces), { maxLength: 14 }).map((parts) => parts.join(''));
    const property = fc.asyncProperty(fc.oneof(queries, fc.string({ unit: 'binary' })), async (query) => {
      const reply = await library.search(query).catch((error) => error);
      if (reply instanceof GateError) expect(reply.message.isWellFormed()).toBe(true);
      else expect(reply.matches).toHaveLength(reply.total);
    });
    await fc.assert(property, { numRuns: 3000 });
  });
});

test.each(['\n', '\r\n'])('line: finds its line after text that folding shortens, with %j', async (lineBreak) => {
  const lines = ['\uFEFFcre\u0300me    bru\u0302le\u0301e', '', '\u0301', 'CAFE\u0301 alone', 'x\ry', 'un   Café noir'];
  const { matches } = await new Library({ 'a.md': lines.join(lineBreak) }).search('line:(cafe noir)');
  expect(matches.map(({ line }) => line)).toEqual([6]);
});
