import fs from 'node:fs';
import path from 'node:path';
import { readFiles } from '../support/folders';
import { describeInChromium, eventually, launch, press, shows } from './support';

const GARDEN = `---
status: planning
tags: [garden]
---
# Garden

We plant plums along the south fence in March.
The shed needs a new roof before the winter.

## Budget

Seeds cost about 40 euros.
Tools are borrowed from the neighbours.

## Tasks

- [ ] Order compost
- [ ] Call the nursery
`;
const BOOKS = Array.from({ length: 14 }, (_, n) => `Books/Book ${n + 1}.md`);
const FILES = {
  'Garden.md': GARDEN,
  'Trip.md': '# Trip\n\nWe leave on Monday by train.\n',
  'Inbox/Idea.md': 'A bench by the pond.\n',
  'Index.md': 'See [[Idea]] and [[Garden]].\n',
  'Old list.md': 'Milk\nEggs\n',
  'Scratch.md': 'Nothing here.\n',
  ...Object.fromEntries(BOOKS.map((name) => [name, '---\nread: false\n---\nNotes on a book.\n'])),
};
const edit = (path, old_text, new_text) => ['edit', { path, old_text, new_text }];
const RUN = [
  edit('Garden.md', 'plums along the south', 'pears along the west'),
  edit('Garden.md', 'about 40', 'about 55'),
  ['set_properties', { path: 'Garden.md', set: { status: 'active' }, add: { tags: ['outdoors'] } }],
  ['append', { path: 'Garden.md', heading: 'Tasks', content: '- [ ] Measure the fence' }],
  edit('Garden.md', 'Tools are borrowed from the neighbours.\n', ''),
  edit('Trip.md', 'Monday', 'Tuesday'),
  ...['- Sorted the inbox', '- Updated the garden plan', '- Marked books as read'].map((content) => [
    'append',
    { path: 'Log.md', content },
  ]),
  ['write', { path: 'Shopping.md', content: '# Shopping\n' }],
  ['append', { path: 'Shopping.md', content: '- Compost' }],
  ['set_properties', { path: 'Inbox/Idea.md', set: { area: 'garden' } }],
  ['move', { from: 'Inbox/Idea.md', to: 'Projects/Bench.md' }],
  ['append', { path: 'Projects/Bench.md', content: 'Oak would last longest.' }],
  ['delete', { path: 'Old list.md' }],
  ['delete', { path: 'Scratch.md' }],
  ...BOOKS.map((path) => ['set_properties', { path, set: { read: true } }]),
];
const ASKER = { agents: [{ id: 'helper', name: 'Helper', scopes: ['*'], ask: ['write', 'delete'] }] };

/** With SCREENSHOTS set to a folder, saves the page in both themes. */
async function shoot(page, name) {
  for (const theme of process.env.SCREENSHOTS ? ['dark', 'light'] : []) {
    await page.evaluate((chosen) => (document.body.className = `theme-${chosen}`), theme);
    await page.screenshot({ path: path.join(process.env.SCREENSHOTS, `${name}-${theme}.png`) });
  }
}

describeInChromium('the owner', () => {
  test('reviews a run of 30 proposals to the end, by keyboard, and sees what the agent read', async () => {
    const { page, pane, dialog, host, root, callAs } = await launch({
      files: FILES,
      settings: ASKER,
      approvalWaitMs: 0,
    });
    const call = await callAs('helper');
    await call('search', { query: 'garden' });
    for (const [tool, args] of RUN) expect(await call(tool, args)).toMatchObject({ status: 'pending' });
    fs.writeFileSync(path.join(root, 'Trip.md'), FILES['Trip.md'].replace('Monday', 'Friday'));
    fs.appendFileSync(path.join(root, 'Garden.md'), '\nWritten by the owner meanwhile.\n');
    await shows(page.locator('.status-bar'), '30 proposals');
    await host('command', 'open-activity');
    await shows(pane, /Helper · 30 proposals[^]*Accept 29 of 30/);
    const focused = page.locator(':focus');
    const at = (title) => shows(focused, new RegExp(`^${title}`));
    const keys = async (...all) => {
      for (const key of all) await page.keyboard.press(key);
    };
    await shows(
      pane,
      /Delete Old list.md[^]*Eggs[^]*Delete Scratch.md[^]*Move Inbox\/Idea.md to Projects\/Bench.md[^]*Oak/,
    );
    await page.evaluate(() => document.querySelector('.notice-container')?.replaceChildren());
    await shoot(page, '1-start');

    await keys('ArrowDown', 'r');
    await dialog.getByLabel('Tell the agent why').waitFor();
    await page.keyboard.type('I still use that list.');
    await shoot(page, '2-reject');
    await keys('Enter');
    await at('Delete Scratch.md');
    await keys('a');
    await at('Move Inbox/Idea.md');
    await keys('a');
    await shows(
      dialog,
      /Accept 3 proposals[^]*change other files too[^]*Move Inbox\/Idea.md to Projects\/Bench.md, edit 1 file/,
    );
    await shoot(page, '3-wider');
    await keys('Enter');

    await at('Edit Garden.md');
    const garden = focused;
    await shows(garden, 'Measure the fence');
    expect(await garden.locator('del').allInnerTexts()).toEqual([
      'planning',
      'plums',
      'south',
      '40',
      'Tools are borrowed from the neighbours.',
    ]);
    await shoot(page, '4-note');
    const card = pane.locator('.vault-gate-card').first();
    await card.getByText('Its 5 proposals').click();
    await shows(card, /Reject this[^]*55/);
    await shoot(page, '5-one-by-one');
    await card.getByRole('button', { name: 'Reject this' }).nth(1).click();
    await press(dialog, 'Reject');
    await shows(card, 'Its 4 proposals');
    await keys('a');

    await at('Create Log.md');
    await card.getByText('Its 3 proposals').click();
    await card.getByRole('button', { name: 'Reject this' }).first().click();
    await shows(dialog, /Reject 3 proposals[^]*go too[^]*Edit Log.md/);
    await shoot(page, '6-dependents');
    await press(dialog, 'Cancel');
    for (let step = 0; step < 20; step++) await keys('ArrowDown');
    await at('Edit Trip.md');
    await shows(focused, /Cannot be accepted[^]*now has\s+We leave on Friday[^]*proposes\s+We leave on Tuesday/);
    await shoot(page, '7-conflict');
    // The buttons for the whole draft are still in view, at the end of the list.
    expect((await pane.getByRole('button', { name: 'Accept 19 of 20' }).boundingBox()).y).toBeGreaterThanOrEqual(0);
    await press(pane, 'Accept 19 of 20');
    await shows(pane, 'Helper · 1 proposal');
    await press(pane, 'Reject');
    await press(dialog, 'Reject');
    await shows(pane, 'Nothing waits');

    expect(readFiles(root)).toMatchObject({
      'Garden.md': expect.stringMatching(/status: active[^]*pears[^]*about 40[^]*Measure the fence[^]*owner meanwhile/),
      'Old list.md': FILES['Old list.md'],
      'Index.md': 'See [[Bench]] and [[Garden]].\n',
      'Trip.md': expect.stringContaining('Friday'),
      'Shopping.md': '# Shopping\n- Compost\n',
      [BOOKS[13]]: expect.stringContaining('read: true'),
    });
    const { answered, changes } = await call('history', { path: 'Old list.md' });
    expect([answered, changes]).toMatchObject([[{ outcome: 'rejected', reason: 'I still use that list.' }], []]);

    await pane.getByRole('tab', { name: 'Notes' }).click();
    await shows(pane, 'Helper read 2 notes and changed 20.');
    await shoot(page, '8-notes');
    await pane.getByRole('tab', { name: 'Calls' }).click();
    await shows(pane, /delete Old list.md[^]*Rejected[^]*Showed 2 notes/);
    await host('fileMenu', 'Garden.md');
    await page.getByRole('menuitem', { name: 'Read by Helper · Changed by Helper' }).click();
    await shows(dialog, /Helper[^]*Read\s+Changed/);
    await shoot(page, '9-readers');
    await press(dialog, 'Close');

    await host('command', 'undo-since');
    expect(await dialog.getByRole('button', { name: 'Undo changes' }).count()).toBe(0);
    await dialog.getByLabel('Agent', { exact: true }).selectOption('helper');
    await shows(dialog, /4 changes to undo[^]*Delete Scratch.md/);
    await shoot(page, '10-undo-since');
    await press(dialog, 'Undo changes');
    await eventually(() => expect(readFiles(root)['Index.md']).toBe(FILES['Index.md']));
    await shows(dialog, 'Undid 4 changes.');
  });
});
