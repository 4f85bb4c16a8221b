import fc from 'fast-check';
import moment from 'moment';
import { formatDate } from '../../src/markdown/template';
import { standInApp } from '../support/host';
import { fence, openVault, plugins } from './support';

const daily = (settings) => ({ '.obsidian/daily-notes.json': JSON.stringify(settings) });
const periodic = (settings) => plugins({ 'periodic-notes': settings });
const on = (settings) => ({ enabled: true, ...settings });
const pathOf = async (files, path) => {
  const reply = await openVault(files).call('append', { path, content: 'x' });
  return reply.code ?? reply.path;
};

describe('which note stands for a period', () => {
  const sets = { activeCalendarSet: 'b', calendarSets: [{ id: 'a' }, { id: 'b', day: on({ folder: 'New' }) }] };
  const calendar = plugins({
    calendar: { weeklyNoteFolder: 'W', weekStart: 'monday', weeklyNoteFormat: 'YYYY-MM-DD' },
  });
  test.each([
    [{ ...daily({ folder: 'Core' }), ...periodic({ daily: on({ folder: 'Days' }) }) }, '@daily', 'Days/2031-03-04.md'],
    [{ ...daily({ folder: 'Core' }), ...periodic({ daily: { folder: 'Days' } }) }, '@daily', 'Core/2031-03-04.md'],
    [
      { ...periodic({ daily: on({ folder: 'D' }) }), '.obsidian/community-plugins.json': '[]' },
      '@daily',
      '2031-03-04.md',
    ],
    [periodic({ daily: on({ folder: 'Old' }), ...sets }), '@daily', 'New/2031-03-04.md'],
    [calendar, '@weekly', 'W/2031-03-03.md'],
    [calendar, '@weekly/2031-03-09', 'W/2031-03-03.md'],
    [periodic({ weekly: on({ format: 'GGGG-[W]WW' }) }), '@weekly/2032-01-04', '2032-W01.md'],
    [periodic({ weekly: on({ format: 'GGGG-[W]WW' }) }), '@weekly/2032-W53', '2032-W53.md'],
    [periodic({ monthly: on({ folder: 'M', format: 'YYYY/MMMM' }) }), '@monthly/2030-12', 'M/2030/December.md'],
    [{ ...periodic({ weekly: on({ format: 'YYYY-MM-DD' }) }), '2031-02-22.md': '' }, '@weekly', '2031-03-01.md'],
    [{}, '@weekly', '2031-W10.md'],
    [{}, '@quarterly', '2031-Q1.md'],
    [{}, '@quarterly/2031-Q3', '2031-Q3.md'],
    [{}, '@yearly/2029-05-06', '2029.md'],
    [{}, '@monthly/2031-13', 'invalid_argument'],
    [{}, '@weekly/2031-W60', 'invalid_argument'],
    [{ ...periodic({}), '.obsidian/plugins/periodic-notes/data.json': '{' }, '@daily', 'internal'],
  ])('%#: %j %s', async (files, alias, want) => expect(await pathOf(files, alias)).toBe(want));

  test.each([
    ['YYYY-MM-DD dddd', 'D/2031-03-04 Dienstag.md'],
    ['YYYY/MMMM/D MMMM YYYY', 'D/2031/март/4 марта 2031.md'],
    ['dddd D MMMM YYYY', 'D/Mardi 4 Mars 2031.md'],
    ['YYYY-MM-DD', 'D/٢٠٣١-٠٣-٠٤.md'],
    ['YYYY-MM-DD', 'D/Archive/2031-03-04.md'],
  ])('no second note is made under the format %s beside %s', async (format, note) => {
    expect(await pathOf({ ...daily({ folder: 'D', format }), [note]: 'mine\n' }, '@daily')).toBe(note);
  });

  test('with Obsidian closed, a new name is in the language of the others', async () => {
    const files = { ...daily({ format: 'YYYY-MM-DD dddd', template: 'T' }), 'T.md': '{{date:MMMM}}\n' };
    const { call, text } = openVault({ ...files, '2031-03-02 Sonntag.md': '', '2031-03-03 Montag.md': '' });
    await call('append', { path: '@daily', content: 'x\n' });
    expect(text('2031-03-04 Dienstag.md')).toMatch(/^März\n/);
    expect(moment.locale()).toBe('en');
  });

  test('a hidden note tells nothing of the language', async () => {
    const files = { ...daily({ format: 'YYYY-MM-DD dddd' }), '2031-03-04 Dienstag.md': '#private' };
    const { call } = openVault(files, { acl: { hideTags: ['private'] } });
    expect(await call('read', { path: '@daily' })).toMatchObject({ code: 'not_found', path: '2031-03-04 Tuesday.md' });
  });

  test('the steps of a batch may name a period in JSON text', async () => {
    const operations = ['{"path":"@monthly","content":"a"}', '{"path":"\\u0040yearly","content":"a"}'];
    for (const step of operations) {
      const reply = await openVault({}).call('batch', { operations: [{ tool: 'append', arguments: step }] });
      expect(reply.path).toMatch(/^2031/);
    }
  });

  test('weeks are counted as Moment counts them', async () => {
    await import('moment/min/locales');
    moment.locale('en');
    const day = fc.integer({ min: 0, max: 40_000 }).map((days) => moment('1990-01-01').add(days, 'days'));
    fc.assert(
      fc.property(day, fc.constantFrom('en', 'de', 'ar', 'fa', 'pt-br', 'en-au'), (date, locale) => {
        const data = moment.localeData(locale);
        const calendar = { locale, week: { dow: data.firstDayOfWeek(), doy: data.firstDayOfYear() } };
        const format = 'gggg-[W]ww [w] w gg';
        expect(formatDate(date, format, calendar)).toBe(date.clone().locale(locale).format(format));
      }),
    );
  });
});

describe('templates', () => {
  const folders = [
    { folder: '/', template: 'T/Any.md' },
    { folder: 'People', template: 'T/Person.md' },
  ];
  const templater = (settings) => ({
    ...plugins({
      'templater-obsidian': {
        templates_folder: 'T',
        trigger_on_file_creation: true,
        folder_templates: folders,
        ...settings,
      },
    }),
    'T/Any.md': '# Any\n',
    'T/Person.md': '---\ntags: [person]\nmet: <% tp.date.now("D MMM", -1) %>\n---\n# <% tp.file.title %>\n',
  });
  const PERSON = '---\ntags: [person]\nmet: 3 Mar\n---\n# Ann\n';

  test("a week's template knows its days", async () => {
    const { call, text } = openVault({
      ...plugins({ 'periodic-notes': { weekly: on({ template: 'Week' }) }, calendar: { weekStart: 'monday' } }),
      'Meta/Week.md': '{{title}} {{date}} {{monday:D}}-{{sunday:D}} {{date+1w}} {{month:MMM}}\n\n',
    });
    expect(await call('append', { path: '@weekly', content: 'x\n' })).toMatchObject({ template: 'Meta/Week.md' });
    expect(text('2031-W10.md')).toBe('2031-W10 2031-W10 3-9 2031-W11 Mar\n\nx\n');
  });

  test.each([
    ['append', { path: 'People/Deep/Ann.md', content: 'x\n' }, `${PERSON}x\n`],
    ['write', { path: 'People/Ann.md', content: 'x\n' }, `${PERSON}x\n`],
    ['write', { path: 'People/Ann.md', content: '---\nage: 3 # c\n---\n' }, PERSON.replace('r\n', 'r\nage: 3 # c\n')],
    ['write', { path: 'People/Ann.md', content: '---\ntags: pal\n---\n' }, PERSON.replace('person', 'person, pal')],
    ['write', { path: 'Other.md', content: '---\na: 1\n---\nx\n' }, '---\na: 1\n---\n# Any\nx\n'],
    ['write', { path: 'Ann.md', template: 'Person' }, PERSON],
    ['write', { path: 'People/Ann.md', content: 'x', template: '' }, 'x'],
    ['write', { path: 'T/New.md', content: 'x' }, 'x'],
    ['write', { path: 'People/a.txt', content: 'x' }, 'x'],
  ])('Templater: %s %j', async (tool, args, want) => {
    const { call, text } = openVault(templater());
    expect(await call(tool, args)).toHaveProperty('change');
    expect(text(args.path)).toBe(want);
  });

  test.each([
    [{ trigger_on_file_creation: false }, 'x\n'],
    [{ ignore_folders_on_creation: [{ folder: 'People' }] }, 'x\n'],
    [{ trigger_on_file_creation_mode: 'regex', file_templates: [{ regex: 'A.n', template: 'T/Any' }] }, '# Any\nx\n'],
  ])("Templater's settings decide: %j", async (settings, want) => {
    const { call, text } = openVault(templater(settings));
    await call('write', { path: 'People/Ann.md', content: 'x\n' });
    expect(text('People/Ann.md')).toBe(want);
  });

  test('in Obsidian, commands are left for Templater, and its switch for this device counts', async () => {
    const app = { ...standInApp(), templaterRunsOnNewNotes: () => true };
    const { call, text } = openVault(templater(), { host: { app } });
    expect((await call('write', { path: 'People/Ann.md', content: '' })).notice).toBeUndefined();
    expect(text('People/Ann.md')).toBe(text('T/Person.md'));
    expect(await call('write', { path: 'People/Bo.md', content: '<% 1 %>' })).toMatchObject({ code: 'forbidden' });
    app.templaterRunsOnNewNotes = () => false;
    await call('write', { path: 'People/Cy.md', content: 'x' });
    expect(text('People/Cy.md')).toBe('x');
  });

  test.each([
    [
      { ...templater(), 'T/Any.md': '<% tp.user.a() %>\n' },
      'A.md',
      /left as written, as Templater runs only in Obsidian/,
    ],
    [daily({ template: 'Gone' }), '@daily', /missing, or that you may not read/],
    [{ ...daily({ template: 'T' }), 'T.md': 't' }, '2031-03-04.md', /@daily\/DATE/],
    [{ '.obsidian/daily-notes.json': '{' }, 'A.md', /daily-notes\.json is damaged/],
  ])('the reply says why a template was not applied: %#', async (files, path, notice) => {
    const reply = await openVault(files).call('append', { path, content: 'x' });
    expect(reply).toMatchObject({ created: true, notice: expect.stringMatching(notice) });
  });
});

describe("code in the owner's template", () => {
  const installed = plugins({
    dataview: { enableDataviewJs: true },
    'obsidian-tasks-plugin': {},
    'templater-obsidian': {},
  });
  const open = (template) =>
    openVault({ ...installed, ...daily({ template: 'T', format: 'YYYY-MM-DD (dd)' }), 'T.md': template });

  test.each([
    [fence('dataviewjs', 'dv.page("{{title}}")'), '"2031-03-04 (Tu)"'],
    [fence('dataview', 'LIST WHERE file.cday = date(<% tp.date.now() %>)'), 'date(2031-03-04)'],
    [fence('tasks', 'due {{date}}\npath includes {{query.file.path}}'), 'due 2031-03-04'],
  ])("stays the owner's once its date or title is filled in: %j", async (template, filled) => {
    const { call, text } = open(template);
    const { path } = await call('append', { path: '@daily', content: 'x' });
    expect(text(path)).toContain(filled);
    expect(await call('write', { path: 'Café 2.md', template: 'T' })).toHaveProperty('change');
    const again = await call('write', { path: 'Twice.md', template: 'T', content: text('Café 2.md') });
    expect(again).toMatchObject({ code: 'forbidden' });
  });

  test.each(['<{{date:[%]}} run() %>', fence('{{date:[dataviewjs]}}', 'run()'), fence('{{title}}', 'run()')])(
    'is only what was code before it was filled in: %j',
    async (template) => {
      const reply = await open(template).call('write', { path: 'dataviewjs.md', template: 'T' });
      expect(reply).toMatchObject({ code: 'forbidden' });
    },
  );

  test.each(['{{title}}', '<% tp.file.title %>'])('takes no code from a name through %s', async (title) => {
    const { call } = open(fence('dataviewjs', `dv.page('${title}')`));
    expect(await call('write', { path: "a'+run()+'.md", template: 'T' })).toMatchObject({ code: 'forbidden' });
  });
});

describe('a template that may hold a hidden tag', () => {
  const acl = { hideTags: ['private'], readPaths: ['**', '!Secret'] };
  const PRIVATE = '---\ntags: [private]\n---\n';
  const byTemplater = (template) =>
    plugins({
      'templater-obsidian': { trigger_on_file_creation: true, folder_templates: [{ folder: '/', template }] },
    });

  test.each([
    ['append', { path: '@daily', content: 'x' }],
    ['append', { path: '2031-03-09.md', content: 'x' }],
    ['write', { path: '@daily', content: 'x', template: '' }],
    ['move', { from: 'Mine.md', to: '@daily' }],
  ])('%s %j is refused, alike for a hidden and a missing one', async (tool, args) => {
    for (const [settings, template] of [
      [daily({ template: 'T' }), 'T.md'],
      [byTemplater('Secret/T.md'), 'Secret/T.md'],
    ]) {
      const [hidden, missing] = [{ [template]: PRIVATE }, {}].map((files) =>
        openVault({ ...settings, ...files, 'Mine.md': '' }, { acl }),
      );
      const reply = await hidden.call(tool, args);
      expect(reply).toMatchObject({ code: 'acl_denied', message: expect.stringContaining('hidden tag') });
      expect(await missing.call(tool, args)).toEqual(reply);
      expect(hidden.has('2031-03-04.md')).toBe(false);
    }
  });

  test.each([
    { folder_templates: [{ folder: 'Therapy', template: 'Secret/T' }] },
    { enable_file_templates: true, file_templates: [{ regex: '^Therapy/', template: 'Secret/T.md' }] },
  ])('a note is refused where Templater has a template of its own, hidden or missing alike: %j', async (settings) => {
    const templater = plugins({ 'templater-obsidian': { trigger_on_file_creation: true, ...settings } });
    const [hidden, missing] = [{ 'Secret/T.md': PRIVATE }, {}].map((files) =>
      openVault({ ...templater, ...files }, { acl }),
    );
    const args = { path: 'Therapy/Fifth.md', content: 'x' };
    const reply = await hidden.call('append', args);
    expect(reply).toMatchObject({ code: 'acl_denied', message: expect.stringContaining('hidden tag') });
    expect(await missing.call('append', args)).toEqual(reply);
    expect(hidden.has(args.path)).toBe(false);
  });

  test('a note is refused when its template includes another that nothing will fill in', async () => {
    const files = { ...byTemplater('T.md'), 'T.md': '<% tp.file.include("[[Header]]") %>\n' };
    const reply = await openVault(files, { acl }).call('append', { path: '@daily', content: 'x' });
    expect(reply).toMatchObject({ code: 'acl_denied', message: expect.stringContaining('includes another') });
  });

  test('a note that the owner began takes appends, and other notes can be made', async () => {
    const files = { ...daily({ template: 'T' }), ...byTemplater('Secret/T.md'), 'T.md': PRIVATE, '2031-03-04.md': '' };
    const { call } = openVault(files, { acl });
    for (const path of ['@daily', 'Other.md'])
      expect(await call('append', { path, content: 'x' })).toHaveProperty('change');
  });

  test('a tag that is hidden from another agent only is kept', async () => {
    const agents = [{ id: 'other', scopes: ['read'], acl: { hideTags: ['private'] } }];
    const { call } = openVault({ ...daily({ template: 'T' }), 'T.md': PRIVATE }, { agents });
    expect(await call('write', { path: '2031-03-04.md', content: 'x' })).toMatchObject({ code: 'acl_denied' });
    expect(await call('append', { path: '@daily', content: 'x' })).toHaveProperty('change');
    expect(await call('read', { path: '@daily' }, 'other')).toMatchObject({ code: 'not_found' });
  });
});
