import fs from 'node:fs';
import path from 'node:path';
import { schemaOf } from '../../src/tools/arguments';
import { TOOLS } from '../../src/tools/index';

const file = path.resolve(__dirname, '../../docs/tools.md');
const MARK = '<!-- Everything below is generated from the tool definitions: UPDATE_DOCS=1 npm test -- tool-docs -->';
const escaped = (text = '') => text.replace(/[|*^_[<]/g, '\\$&');

function section({ name, description, scopes, input }) {
  const { properties, required = [] } = schemaOf(input);
  const rows = Object.entries(properties).map(([argument, schema]) => {
    const type = schema.enum?.map((value) => `\`${value}\``).join(', ') ?? schema.type;
    return `| \`${argument}\`${required.includes(argument) ? ' (required)' : ''} | ${type} | ${escaped(schema.description)} |\n`;
  });
  const table = rows.length > 0 ? `\n| Argument | Type | Notes |\n| --- | --- | --- |\n${rows.join('')}` : '';
  return `\n### \`${name}\`\n\n${escaped(description)}\n\nNeeds ${scopes.map((scope) => `\`${scope}\``).join(' and ')}.\n${table}`;
}

test('docs/tools.md says what the tool definitions say', () => {
  const expected = `${fs.readFileSync(file, 'utf8').split(MARK)[0]}${MARK}\n${TOOLS.map(section).join('')}`;
  if (process.env.UPDATE_DOCS) fs.writeFileSync(file, expected);
  expect(fs.readFileSync(file, 'utf8')).toBe(expected);
});
