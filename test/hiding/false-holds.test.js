import fs from 'node:fs';
import { describeRealVaults, readFiles, realVault } from '../support/folders';
import { deny, prose, vaultOf } from './support';

/** Hides a third of the notes and shows another. The last third then arrives. Gives how many of it are held. */
async function heldOf(notes, others, turn) {
  const thirds = [{}, {}, {}];
  Object.entries(notes).forEach(([name, text], index) => (thirds[(index + turn) % 3][name] = text));
  const [hidden, shown, added] = thirds;
  const apart = Object.fromEntries(Object.entries(hidden).map(([name, text]) => [`Hidden/${name}`, text]));
  const vault = await vaultOf({ ...others, ...apart, ...shown }, { acl: deny('Hidden') }).start();
  await vault.after(() => vault.write(added));
  // A few notes of these vaults are exact copies of others, and to hold those is right.
  const texts = new Set(Object.values(hidden).map((text) => text.trim()));
  const all = (await vault.notices()).flatMap(({ paths }) => paths);
  const held = all.filter((name) => !texts.has(added[name].trim()));
  if (process.env.FALSE_HOLDS) {
    const sources = held.map((name) => `  ${name} <- ${vault.gate.hiding.recordAt(name).hold.from}\n`);
    fs.writeSync(
      1,
      `${held.length} of ${Object.keys(added).length} held, and ${all.length - held.length} exact copies\n${sources.join('')}`,
    );
  }
  await vault.stop();
  return held.length;
}

/** Each note is added once. */
async function shareHeld(notes, others) {
  let held = 0;
  for (const turn of [0, 1, 2]) held += await heldOf(notes, others, turn);
  return held / Object.keys(notes).length;
}

test.each([
  ['visible', true],
  ['not in the vault', false],
])('under one in a hundred of a year of daily notes are held, with their template %s', async (_name, withTemplate) => {
  const template = `---\ntags: [daily]\n---\n# {{date}}\n## Habits\n${prose('template', 150)}\n## Notes\n`;
  const days = Array.from({ length: 365 }, (_, day) => {
    const date = new Date(Date.UTC(2031, 0, 1 + day)).toISOString().slice(0, 10);
    const habit = ['Went for a run.', 'Slept badly.', 'Called home.', ''][day % 4];
    return [`Daily/${date}.md`, `${template.replace('{{date}}', date)}${habit}\n${prose(day, (day * 7) % 40)}`];
  });
  const others = withTemplate ? { 'Template.md': template } : {};
  expect(await shareHeld(Object.fromEntries(days), others)).toBeLessThan(0.01);
});

describeRealVaults('real vaults', () => {
  const notesOf = (name) =>
    Object.entries(readFiles(realVault(name))).filter(([file]) => /^[^.].*\.md$/.test(file) && !file.includes('/.'));

  test.each(process.env.FALSE_HOLDS ? ['kepano', 'help', 'developer-docs', 'hub'] : ['kepano'])(
    'under one in a hundred of the notes that are added to %s are held',
    async (name) => {
      const notes = Object.fromEntries(notesOf(name));
      expect(await shareHeld(notes)).toBeLessThan(0.01);
    },
    300_000,
  );

  test('every note of help that is copied out of hiding with light edits is held', async () => {
    const notes = notesOf('help').filter(([, text]) => text.length > 200);
    const hidden = Object.fromEntries(
      notes.filter((_, index) => index % 2).map(([name, text]) => [`Hidden/${name}`, text]),
    );
    const vault = await vaultOf(
      { ...Object.fromEntries(notes.filter((_, index) => index % 2 === 0)), ...hidden },
      { acl: deny('Hidden') },
    ).start();
    const before = await vault.files();
    const edited = Object.values(hidden).map((text, index) => [
      `${index}.md`,
      `New line.\n${text.replace(/((?:\S+\s+){14})\S+/g, '$1x')}`,
    ]);
    await vault.after(() => vault.write(Object.fromEntries(edited)));
    expect(await vault.files()).toEqual(before);
  });
});
