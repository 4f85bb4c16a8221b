import { Pacer } from '../../src/base/pace';
import { notes, withHelper } from './service';

const COUNT = 40;
const paths = Array.from({ length: COUNT }, (_, at) => `Folder ${at}/Note.md`);
const subject = { agent: 'helper' };

/** How often `work` lets the editor have a turn, if every slice is spent at once. */
async function pausesIn(work) {
  const due = jest.spyOn(Pacer.prototype, 'due').mockReturnValue(true);
  const pause = jest.spyOn(Pacer.prototype, 'pause');
  await work();
  const pauses = pause.mock.calls.length;
  for (const spy of [due, pause]) spy.mockRestore();
  return pauses;
}

test.each([
  ['notes that use no file, in the search for attachments', (owner) => owner.exposedAttachments(), paths],
  ['the rows of the folder picker', (owner) => owner.folders(subject, ''), paths],
  ['the paths that an agent’s rules name', (owner) => owner.rights(subject), []],
])('work can pause between %s', async (_, work, present) => {
  const { owner } = await withHelper({ files: notes(...present), agentAcl: { readPaths: paths } });
  await owner.preview(subject);
  expect(await pausesIn(() => work(owner))).toBeGreaterThanOrEqual(COUNT);
});
