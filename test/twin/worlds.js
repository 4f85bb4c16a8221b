import fc from 'fast-check';

export const NAMES = ['Pond', 'Map', 'Plan', 'Café', 'Log'];
export const WORDS = ['plum', 'plums', 'plumber', 'pear', 'pearl', 'tide', 'garden', 'gardens', '天气', 'café'];
export const TAGS = ['idea', 'Idea', 'idea/big', 'due'];
export const FOLDERS = ['', 'Notes', 'Notes/Deep', 'Work', 'Work/Private', 'Private', 'Archive', 'Inbox', 'Prompts'];
export const DATAVIEW = [
  'TABLE rank, mood, up, up.rank, up.file.size, file.inlinks, file.outlinks SORT rank DESC',
  'TABLE rows.file.link, sum(rows.rank) FLATTEN file.tags AS tag GROUP BY tag',
  'TABLE meta(to).path, to.file.name, date(to) FLATTEN file.outlinks AS to',
  'TABLE rank * 2, [[Pond]].file.path, link("Private/Diary").fee, this.file.inlinks.mood',
  'LIST FROM [[Pond]] OR outgoing([[Map]]) OR [[Private/Diary]]',
  'LIST FROM "Private" OR "Work/Private" OR "Map" OR #diary',
  'LIST file.lists.text FROM -#idea WHERE contains(file.outlinks, this.file.link)',
  'LIST WHERE length(file.inlinks) = 0 OR fe OR modo',
  'TASK WHERE due < date(2031-03-06) GROUP BY up',
];

const join = (folder, name) => (folder ? `${folder}/${name}` : name);
const under =
  (...folders) =>
  (path) =>
    folders.some((folder) => path.startsWith(`${folder}/`));
const OPEN = ['Notes', 'Work', 'Daily', '*'];

/**
 * Each policy comes with its own statement of what it hides, so that the product has no say in the split.
 * `tagged` policies also hide notes by tag, in the read-only Archive.
 */
export const POLICIES = [
  { acl: { readPaths: ['**', '!Private', '!Work/Private/'] }, hides: under('Private', 'Work/Private') },
  {
    acl: { readPaths: ['**', '!**/private/**', '!Map.*', '!*.png'] },
    hides: (path) => /(^|\/)(Private\/|Map\.)|\.png$/.test(path),
  },
  {
    acl: { readPaths: ['Notes', 'Archive', 'Daily', 'Prompts', '*'], writePaths: ['Notes', 'Inbox', 'Daily', '*'] },
    hides: under('Private', 'Work', 'Inbox'),
  },
  {
    acl: {
      rules: [
        { glob: 'Work', scopes: [] },
        { glob: 'Work/Private', scopes: ['read:notes'] },
        { glob: 'Private', scopes: [] },
        { glob: 'Inbox', scopes: ['write:notes'] },
      ],
    },
    hides: (path) => under('Private', 'Inbox')(path) || (under('Work')(path) && !under('Work/Private')(path)),
  },
  {
    acl: { readPaths: ['**', '!Private'], writePaths: OPEN, deletePaths: OPEN, hideTags: ['secret'] },
    hides: under('Private'),
    tagged: true,
  },
];

export const name = fc.constantFrom(...NAMES);
export const word = fc.constantFrom(...WORDS);
export const folder = fc.constantFrom(...FOLDERS);
export const notePath = fc.tuple(folder, name).map(([where, stem]) => join(where, `${stem}.md`));

const target = fc.oneof(
  name,
  name,
  notePath.map((path) => path.slice(0, -3)),
  name.map((stem) => `../${stem}`),
);
const line = fc.oneof(
  fc.array(word, { minLength: 1, maxLength: 6 }).map((words) => words.join(' ')),
  target.map((to) => `see [[${to}]]`),
  target.map((to) => `![[${to}]] and [text](${encodeURI(to)}.md)`),
  fc.constant('![[Pond.png]] ![[Plan#Log]]'),
  name.map((stem) => `[[${stem}#Log]] [[${stem}#^one]]`),
  fc.constantFrom(...TAGS).map((tag) => `#${tag}`),
  fc.tuple(fc.constantFrom(' ', 'x'), word).map(([status, text]) => `- [${status}] ${text} 📅 2031-03-0${text.length}`),
  fc.oneof(
    word.map((mood) => `mood:: ${mood}`),
    target.map((to) => `- near [up:: [[${to}]]]`),
  ),
  fc.constantFrom(
    ...DATAVIEW.map((query) => `\`\`\`dataview\n${query}\n\`\`\``),
    '```query\nplum\n```',
    '```tasks\n(is blocked) OR (due before 2031-03-06)\ngroup by root\n```',
    '```base\nviews:\n  - order: [file.backlinks, fe]\n```',
    '![[Plan.base]] `= [[Diary]].fee` `= this.file.inlinks`',
  ),
  fc.constantFrom('## Log', '# Top', 'a block ^one', '{{title}} {{date}} {{topic}}'),
);
export const body = fc.array(line, { minLength: 1, maxLength: 8 }).map((lines) => `${lines.join('\n')}\n`);
const properties = fc.oneof(
  fc.constant(''),
  fc
    .tuple(fc.nat(3), target, word)
    .map(([rank, to, alias]) => `---\nrank: ${rank}\nup: "[[${to}]]"\naliases: [${alias}]\n---\n`),
);
export const noteText = fc.tuple(properties, body).map((parts) => parts.join(''));

const canvas = notePath.map((file) =>
  JSON.stringify({
    nodes: [
      { id: 'a', type: 'file', file, x: 0, y: 0, width: 9, height: 9 },
      { id: 'b', type: 'text', text: 'plum [[Pond]]', x: 0, y: 0, width: 9, height: 9 },
    ],
    edges: [{ id: 'e', fromNode: 'a', toNode: 'b' }],
  }),
);
const BASE =
  'formulas:\n  fans: file.backlinks\n  near: file.hasLink("Pond")\nviews:\n  - type: table\n    name: All\n    order: [file.name, formula.fans, up]\n    summaries:\n      rank: Sum\n';
/** In every vault, each in the part where the policy puts it. */
const PLUGIN_FILES = [
  ['Notes/Todo.md', '- [ ] plum ⛔ far 🔁 every day 📅 2031-03-01\n  - [/] pear 🆔 near\n'],
  ['Private/Todo.md', '- [ ] tide 🆔 far ⛔ near ⏫\n'],
  ['Private/Board.md', '---\nkanban-plugin: board\n---\n## Log\n- [ ] plum @{2031-03-02}\n'],
  ['Work/Private/2031-W10 März.md', 'plum\n'],
  ['Private/Sketch.md', '---\nexcalidraw-plugin: parsed\n---\nplum\n## Drawing\n```compressed-json\nN4Ig\n```\n'],
];
const inFolder = (file) => folder.map((where) => join(where, file));
const file = fc.oneof(
  { weight: 12, arbitrary: fc.tuple(notePath, noteText) },
  { weight: 1, arbitrary: fc.tuple(inFolder('Map.canvas'), canvas) },
  { weight: 1, arbitrary: fc.tuple(inFolder('Pond.png'), fc.constant(Buffer.from([0x89, 0x50, 0, 0xff]))) },
  { weight: 1, arbitrary: fc.tuple(fc.constantFrom('Log.txt', 'Map.pdf').chain(inFolder), body) },
  { weight: 1, arbitrary: fc.tuple(inFolder('Plan.base'), fc.constant(BASE)) },
);
const secretly = fc.constantFrom(
  (text) => `${text}#secret\n`,
  (text) => `---\ntags: [Secret/diary]\n---\n${text}`,
  (text) => `---\ntags: [secret\n---\n${text}`,
);

/** A vault in two parts, a policy that hides exactly the second, and links from visible names to hidden files. */
export const world = fc
  .record({
    policy: fc.constantFrom(...POLICIES),
    files: fc.array(file, { minLength: 25, maxLength: 45 }),
    secrets: fc.array(fc.tuple(name, body, secretly), { minLength: 1, maxLength: 3 }),
    ask: fc.constantFrom([], [], [], ['delete', 'execute'], ['write', 'delete', 'bulk', 'execute']),
    meaning: fc.boolean(),
  })
  .map(({ policy, files, secrets, ask, meaning }) => {
    const [visible, hidden] = [
      {},
      { 'Private/Diary.md': '---\nfee: 3\n---\nplum gardening plim [[Pond]] [[Map]] #idea #diary\n' },
    ];
    for (const [path, content] of [...files, ...PLUGIN_FILES]) (policy.hides(path) ? hidden : visible)[path] = content;
    for (const [stem, text, tag] of policy.tagged ? secrets : []) {
      delete visible[`Archive/${stem}.md`];
      hidden[`Archive/${stem}.md`] = tag(text);
    }
    hidden['Private/Twin.md'] = 'pear tide\n';
    const symlinks = { 'Archive/Sym.md': 'Private/Diary.md', 'Archive/Door': 'Private' };
    return {
      acl: policy.acl,
      ask,
      meaning,
      visible,
      hidden,
      symlinks,
      hardLinks: { 'Archive/Hard.md': 'Private/Twin.md' },
    };
  });
