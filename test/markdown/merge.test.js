import fc from 'fast-check';
import { editProperties } from '../../src/markdown/properties-edit';
import { MergeConflict } from '../../src/markdown/merge/lines';
import { propertiesOf } from '../../src/markdown/frontmatter';
import { differenceOf, hunksOf, mergeFile } from '../support/markdown';

const merge = (base, wanted, current, path = 'a.md') => mergeFile(path, { base, wanted, current });
const head = (...lines) => `---\n${lines.join('\n')}\n---\n`;

function conflictOf(...sides) {
  try {
    return merge(...sides);
  } catch (error) {
    expect(error).toBeInstanceOf(MergeConflict);
    return { current: error.current, wanted: error.wanted, property: error.property };
  }
}

test('a long note keeps every line that neither side changed', () => {
  const base = Array.from({ length: 10_000 }, (_, at) => `line ${at}`).join('\r\n');
  const [ours, theirs] = ['line 4096', 'line 9999'].map((line) => (text) => text.replace(line, `${line} changed`));
  expect(merge(base, ours(base), theirs(base))).toBe(ours(theirs(base)));
});

describe('text', () => {
  test.each([
    ['no final newline, and writing below', 'start\nmore\n', 'start', 'start\nmore\nowner\n', 'start\nowner\n'],
    ['no final newline on any side', 'start\nmore', 'start', 'start\nmore\nowner', 'start\nowner'],
    ['a final newline that the change took away', 'a\nb\nmore\n', 'a\nb', 'A\nb\nmore\n', 'A\nb'],
    ['an append after an unended line', 'start', 'start\nagent\n', 'start\nowner', 'start\nowner\nagent'],
    ['neighbouring lines', 'a\nb\n', 'A\nb\n', 'a\nB\n', 'A\nB\n'],
    ['two appends', 'a\n', 'a\nagent\n', 'a\nowner\n', 'a\nowner\nagent\n'],
    ['an item, and a new section', '# A\n- a\n', '# A\n- a\n- b\n', '# A\n- a\n# B\nc', '# A\n- a\n- b\n# B\nc'],
    ['an item, and a new paragraph', '- a', '- a\n- b', '- a\n\nowner\n', '- a\n- b\n\nowner\n'],
    ['an append that is there already', 'a\n', 'a\nmilk\n', 'a\nmilk\neggs\n', 'a\nmilk\neggs\n'],
    ['a paragraph in front of the one that goes', 'a\n\nb\n', 'a\n', 'a\n\nowner\n\nb\n', 'a\n\nowner\n'],
    ['line breaks that an editor changed', 'a\r\nb\r\n', 'a\r\nB\r\n', 'a\nb\nc\n', 'a\nB\nc\n'],
    ['CRLF and a BOM', '\uFEFFa\r\n', '\uFEFFtop\r\na\r\n', '\uFEFFa\r\nb\r\n', '\uFEFFtop\r\na\r\nb\r\n'],
    ['an empty note', '', 'agent\n', 'owner', 'owner\nagent'],
    ['new properties and a new first line', 'a\n', `${head('n: 1')}a\n`, 'top\na\n', `${head('n: 1')}top\na\n`],
  ])('merges %s', (_, base, wanted, current, expected) => expect(merge(base, wanted, current)).toBe(expected));

  test.each([
    ['one line', 'a\nb\nc\n', 'a\nagent\nc\n', 'a\nowner\nc\n', { current: 'owner', wanted: 'agent' }],
    ['an edit of a removed line', 'a\nb\n', 'a\nB\n', 'a\n', { current: '', wanted: 'B' }],
    ['a line among removed ones', 'a\nb\nc\n', 'a\n', 'a\nb\nowner\nc\n', { current: 'b\nowner\nc', wanted: '' }],
    ['an append to a removed section', 'a\n# H\nb\n', 'a\n# H\nb\nc\n', 'a\n', { current: '', wanted: '# H\nb\nc' }],
    ['text that would become properties', 'a\n---\nb\n', '---\nb\n', 'a\n---\nb\n---\n', {}],
  ])('refuses %s', (_, base, wanted, current, both) => expect(conflictOf(base, wanted, current)).toMatchObject(both));

  test('edits to different lines give both edits, whatever the line breaks', () => {
    const kind = fc.tuple(fc.constantFrom('', 'wanted', 'current'), fc.constantFrom('edit', 'cut', 'add'));
    const style = fc.tuple(fc.constantFrom('\n', '\r\n'), fc.boolean());
    const property = fc.property(fc.array(kind, { maxLength: 14 }), style, style, (kinds, first, second) => {
      const lines = (...sides) =>
        kinds.flatMap(([side, how], i) =>
          sides.includes(side)
            ? { edit: [`${side} ${i}`], cut: [], add: [`line ${i}`, `${side} ${i}`] }[how]
            : [`line ${i}`],
        );
      const text = (some, [lineBreak, ended]) => some.join(lineBreak) + (ended && some.length > 0 ? lineBreak : '');
      const merged = merge(text(lines(), first), text(lines('wanted'), first), text(lines('current'), second));
      const got = merged.split(/\r?\n/).filter(Boolean);
      expect(got.toSorted()).toEqual(lines('wanted', 'current').sort());
      for (const side of ['wanted', 'current'])
        expect(got.filter((line) => lines(side).includes(line))).toEqual(lines(side).filter((l) => got.includes(l)));
    });
    fc.assert(property, { numRuns: 500 });
  });

  test('among repeated lines, a merge adds and removes only what the two sides did', () => {
    const lines = fc.array(fc.constantFrom('a', 'b', '', ''), { maxLength: 8 });
    const text = (some) => some.map((line) => `${line}\n`).join('');
    const property = fc.property(lines, lines, fc.nat(8), (base, wanted, at) => {
      const merged = conflictOf(text(base), text(wanted), text(base.toSpliced(at, 0, 'owner')));
      if (typeof merged === 'string') expect(merged.replace('owner\n', '')).toBe(text(wanted));
      if (typeof merged === 'string') expect(merged).toContain('owner\n');
    });
    fc.assert(property, { numRuns: 1000 });
  });

  test('a base with long stretches left out still places its change in a long note', () => {
    const all = Array.from({ length: 40_000 }, (_, i) => (i % 2 ? '\n' : `line ${i}\n`));
    const base = [...all.slice(0, 40), ...all.slice(19_980, 20_020)].join('');
    const current = `top\n${all.join('')}end\n`;
    const change = (text) => text.replace('line 20000\n', 'changed\n');
    expect(merge(base, change(base), current) === change(current)).toBe(true);
  });

  test('hunks turn the old list into the new one, however widely they differ', () => {
    const list = fc.array(fc.nat(900).map(String), { maxLength: 700, size: 'max' });
    const property = fc.property(list, list, (before, after) => {
      const rebuilt = [...before];
      for (const { start, end, from, to } of hunksOf(before, after).reverse())
        rebuilt.splice(start, end - start, ...after.slice(from, to));
      expect(rebuilt).toEqual(after);
    });
    fc.assert(property, { numRuns: 15 });
  });
});

describe('properties', () => {
  test.each([
    [
      'an item added to a list that the change removes',
      head('by:', '  - me', 'tags:', '  - meeting'),
      head('by:', '  - me'),
      head('by:', '  - me', 'tags:', '  - meeting', '  - private'),
      head('by:', '  - me', 'tags:', '  - private'),
    ],
    [
      'an item added to the only property',
      head('tags:', '  - meeting'),
      '',
      head('tags:', '  - meeting', '  - private'),
      head('tags:', '  - private'),
    ],
    ['items on one line', head('t: [a]'), head('t: [a, b]'), head('t: [a, c] # mine'), head('t: [a, c, b] # mine')],
    ['one new list on both sides', '', head('tags: [a]'), head('tags: b'), head('tags:', '  - b', '  - a')],
    [
      'keys that the owner reordered',
      head('a: 1', 'b: 2'),
      head('a: 9', 'b: 2'),
      head('b: 2', 'a: 1'),
      head('b: 2', 'a: 9'),
    ],
    ['nested keys', head('m: {a: 1}'), head('m: {a: 2}'), head('m: {a: 1, b: 1}'), head('m: {a: 2, b: 1}')],
    ['text beside broken YAML', `${head('a: 1')}x\n`, `${head('a: 1')}y\n`, `${head('a: [')}x\n`, `${head('a: [')}y\n`],
  ])('merges %s', (_, base, wanted, current, expected) => expect(merge(base, wanted, current)).toBe(expected));

  test('refuses two values for one property, broken YAML, and a base whose lines would mean something else', () => {
    const both = { property: 's', current: 'late', wanted: 'done' };
    expect(conflictOf(head('s: open'), head('s: done'), head('s: late'))).toEqual(both);
    expect(conflictOf(head('a: 1'), head('a: 2'), head('a: 1', 'b: ['))).toHaveProperty('current');
    const base = 'a:\n  - x\nb:\n  - y\n';
    expect(conflictOf(base, 'a:\n  - x\n', `${base}  - z\n`, 'a.base')).toHaveProperty('current');
  });

  test('each key and list item ends as the side that touched it left it', () => {
    const name = fc.constantFrom('tags', 'up', 'see');
    const step = fc.tuple(fc.constantFrom('add', 'add', 'drop', 'remove', 'set'), name);
    const steps = fc.array(step, { maxLength: 4 });
    const edited = (text, side, some) =>
      some.reduce((before, [how, key], i) => {
        const list = propertiesOf(before)[key];
        if (how === 'set') return editProperties(before, { set: { [`${side}-${key}`]: i } });
        if (how === 'add' || !list) return editProperties(before, { add: { [key]: `${side}${i}` } });
        return editProperties(before, how === 'drop' ? { set: { [key]: list.slice(1) } } : { remove: [key] });
      }, text);
    const facts = (text) => Object.entries(propertiesOf(text)).flatMap(([k, v]) => [v].flat().map((i) => `${k} ${i}`));
    const start = fc.constantFrom('Text\n', `${head('tags: [a, b]')}Text\n`, '---\r\nup:\r\n- a\r\n---\r\nText\n');
    const property = fc.property(start, steps, steps, steps, (text, first, ours, theirs) => {
      const base = edited(text, 'base', first);
      const [wanted, current] = [edited(base, 'agent', ours), edited(base, 'owner', theirs)];
      const [was, one, other] = [base, wanted, current].map(facts);
      const stays = (fact) => !was.includes(fact) || (one.includes(fact) && other.includes(fact));
      const merged = merge(base, wanted, current);
      expect(facts(merged).sort()).toEqual([...new Set([...one, ...other])].filter(stays).sort());
      expect(merged).toMatch(/(^|---\r?\n)Text\n$/);
    });
    fc.assert(property, { numRuns: 150 });
  });
});

describe('the difference for the owner', () => {
  const differ = (before, after, path = 'a.md') => differenceOf(path, Buffer.from(before), Buffer.from(after));
  const signs = { added: '+', removed: '-' };
  const plain = ({ name, pieces }) =>
    (name ? `${name}: ` : '') + pieces.map(({ text, mark }) => (mark ? `[${signs[mark]}${text}]` : text)).join('');

  test('marks changed words, and shows properties as properties', () => {
    const { properties, lines } = differ(
      `${head('status: open', 'tags: [a, b]', 'same: 1', 'old: x')}Plant red plums in May.\n`,
      `${head('status: done', 'tags: [a, c]', 'same: 1')}Plant green pears in May.\nWater.\n`,
    );
    expect(properties.map(plain)).toEqual(['status: [-open][+done]', 'tags: a[-b][+c]', 'old: [-x]']);
    expect(lines.map(plain)).toEqual(['Plant [-red plums][+green pears] in May.', '[+Water.]']);
    expect(lines[0].line).toBe(6);
  });

  test('leaves out nothing that properties cannot show', () => {
    expect(differ(head('a: 1'), head('a: 2 # private')).lines.map(plain).join()).toContain('# private');
    expect(differ(head('a: 1'), head('a: [')).lines.map(plain)).toContain('a: [-1][+[]');
    expect(differ('a\n', 'a\r\n').remark).toBe('Only line breaks differ.');
    expect(differ('a', '\0').remark).toMatch(/^Not text/);
  });

  test('its rows spell both versions', () => {
    const line = fc.array(fc.constantFrom('plum', 'pear', '天', ' ', ' ', '.'), { minLength: 1, maxLength: 6 });
    const text = fc
      .array(
        line.map((words) => words.join('')),
        { minLength: 1, maxLength: 2 },
      )
      .map((all) => all.join('\n'));
    const property = fc.property(text, text, (before, after) => {
      fc.pre(before !== after);
      const without = (mark) =>
        differ(before, after).lines.flatMap(({ pieces }) =>
          pieces.filter((piece) => piece.mark !== mark).map((p) => p.text),
        );
      expect(without('added').join('')).toBe(before.replaceAll('\n', ''));
      expect(without('removed').join('')).toBe(after.replaceAll('\n', ''));
    });
    fc.assert(property, { numRuns: 300 });
  });
});
