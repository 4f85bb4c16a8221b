import { parseNote } from '../../src/markdown/parse';
import { editProperties } from '../../src/markdown/properties-edit';
import { carriesTag } from '../../src/markdown/hidden-tags';
import { refusal } from './refusal';
import { appendText, findBlock, replaceBlock, replaceSection, replaceText } from '../support/markdown';

const body = '# Plan\r\rSee [[Pond]].\r\rA paragraph. ^id\r';
const withProperties = `---\rtags:\r  - private\r---\r${body}`;

describe.each([body, withProperties])('a note whose lines end in CR alone: %j', (text) => {
  test.each([
    ['reading a block', () => findBlock(text, 'id')],
    ['replacing a block', () => replaceBlock(text, 'id', 'New.')],
    ['replacing a section', () => replaceSection(text, 'Plan', 'New.')],
    ['appending', () => appendText(text, 'New.', { position: 'start' })],
    ['setting a property', () => editProperties(text, { set: { a: 1 } })],
  ])('%s is refused with the cause', (_name, work) => {
    expect(refusal(work)).toMatchObject({ code: 'invalid_argument', message: expect.stringContaining('CR alone') });
  });

  test('it says so, keeps its links, and can be edited as text', () => {
    expect(parseNote(text)).toMatchObject({
      propertiesError: expect.stringContaining('CR alone'),
      headings: [],
      links: [{ target: 'Pond' }],
    });
    expect(replaceText(text, 'paragraph', 'line')).toBe(text.replace('paragraph', 'line'));
  });
});

test('a tag in its properties still hides it', () => {
  expect(carriesTag(withProperties, parseNote(withProperties), ['private'])).toBe('private');
});

test.each(['# A\r\nx\ry\r\n', '# A\r\r\nx\n', '# A\r'])('%j has ordinary lines', (text) => {
  expect(appendText(text, 'new', { heading: 'A' })).toContain('new');
});
