import fc from 'fast-check';
import { body, DATAVIEW, folder, name, notePath, noteText, TAGS, word } from './worlds';

const LINKED = ['Archive/Sym.md', 'Archive/Hard.md', 'Archive/Door/Diary.md', 'Archive/Door'];
const ODD = [
  'private/diary.md',
  'Private/Diary.md',
  'Notes/../Private/Diary.md',
  'Private\\Pond.md',
  'Cafe\u0301.md',
  'Pnod.md',
  'Diary',
];
const TEMPLATE = 'vault:///{path}';
const uriOf = (path) => `vault:///${encodeURI(path)}`;
const options = (model) => fc.record(model, { requiredKeys: [] });
const some = (...models) => fc.tuple(...models).map((parts) => Object.assign({}, ...parts));

/** For each tool, its arguments. Paths are drawn from both parts of the vault alike. */
export function toolArguments({ visible, hidden }) {
  const existing = fc.constantFrom(...Object.keys(visible), 'Pond.md');
  const path = fc.oneof(
    { weight: 6, arbitrary: existing },
    { weight: 2, arbitrary: fc.constantFrom(...Object.keys(hidden)) },
    { weight: 2, arbitrary: notePath },
    { weight: 1, arbitrary: fc.constantFrom(...ODD, '@daily', '@daily/2031-03-01', '@weekly', '@active') },
  );
  // Where an agent may write, a rejected link still occupies its name, so links are only read.
  const readPath = fc.oneof(
    { weight: 8, arbitrary: path },
    { weight: 1, arbitrary: fc.constantFrom(...LINKED) },
    { weight: 1, arbitrary: folder },
  );
  const named = fc.oneof(
    name,
    word,
    name.map((stem) => `[[${stem}#Log]]`),
  );
  const newPath = fc.oneof(
    notePath,
    notePath,
    name.map((stem) => `Inbox/${stem}.md`),
    name.map((stem) => `Notes/New ${stem}.md`),
  );
  const paging = options({ limit: fc.integer({ min: 1, max: 5 }), cursor: fc.constantFrom('1', '3') });
  const scope = options({ path: fc.oneof(folder, readPath) });
  const dry = fc.constantFrom({}, {}, {}, {}, { dry_run: true }, { if_revision: '0' });
  const rehearsed = fc.constantFrom({}, {}, { dry_run: true });
  const tag = fc.constantFrom(...TAGS, 'diary', 'secret');
  const asked = fc.oneof(word, name, fc.constantFrom('how', 'die', 'gardened', 'plim', 'diary', 'tides', 'umber'));
  const query = fc.oneof(
    { weight: 3, arbitrary: fc.array(asked, { minLength: 3, maxLength: 5 }).map((words) => words.join(' ')) },
    word,
    word,
    fc.tuple(word, fc.constantFrom(' ', ' OR ', ' -'), word).map((parts) => parts.join('')),
    name,
    fc.constantFrom(
      'plu',
      'gard',
      'gardeing',
      'plim',
      'ening',
      'plom tide',
      'diary',
      '"plum pear"',
      '/pl.m/',
      'path:Private',
      'file:Pond',
      '[rank:>1]',
      'task-todo:plum',
      'line:(plum pear)',
      '天',
      '-plum',
      '(plum',
    ),
    fc.constantFrom(...TAGS).map((tag) => `tag:#${tag}`),
  );
  const changes = {
    write: some(
      fc.record({ path: fc.oneof(newPath, path), content: noteText }),
      fc.oneof(fc.constant({}), options({ template: path })),
      dry,
    ),
    append: some(
      fc.record({ path, content: body }),
      options({ position: fc.constant('start') }),
      fc.constantFrom({}, {}, { heading: 'Log' }, { heading: 'Top > New', create_heading: true }, { edge_from: 'a' }),
      dry,
    ),
    edit: some(
      fc.record({ path, new_text: body }),
      fc.oneof(
        fc.record({ old_text: fc.constantFrom('e', 'see'), occurrence: fc.constant(1) }),
        fc.constantFrom({ heading: 'Log' }, { block: 'one' }),
      ),
      dry,
    ),
    replace: some(
      fc.record({ old_text: fc.oneof(word, name, fc.constant('## Log')), new_text: word }),
      options({ query, path: folder }),
      rehearsed,
    ),
    set_task: some(
      fc.record({
        path: fc.oneof(fc.constant('Notes/Todo.md'), fc.constantFrom('Notes/Todo.md', 'Private/Todo.md'), path),
        line: fc.constantFrom(1, 1, 2),
        status: fc.constantFrom('done', 'todo'),
      }),
      fc.constantFrom({}, {}, { if_text: 'tide' }, { due: '2031-03-09' }),
      dry,
    ),
    set_properties: some(
      fc.oneof(fc.record({ path }), fc.record({ path }), fc.record({ query })),
      fc.oneof(
        fc.record({ set: fc.record({ rank: fc.nat(9), up: name.map((stem) => `[[${stem}]]`) }) }),
        fc.record({ remove_items: fc.record({ aliases: word }) }),
      ),
      dry,
    ),
    rename: some(
      fc.oneof(
        some(fc.record({ kind: fc.constant('tag'), from: tag, to: tag }), fc.oneof(fc.constant({}), scope)),
        fc.constant({ kind: 'property', from: 'up', to: 'parent' }),
        fc.record({ kind: fc.constant('heading'), path, from: fc.constant('Log'), to: fc.constantFrom('Top', 'Days') }),
        fc.record({ kind: fc.constant('block'), path, from: fc.constant('one'), to: fc.constant('two') }),
      ),
      dry,
    ),
    move: some(
      fc.oneof(
        fc.record({ from: path, to: fc.oneof(newPath, newPath, folder) }),
        fc.record({ from: path, to: newPath }),
        fc.record({ from: path, to: path, merge: fc.constant(true) }),
        fc.record({ from: path, to: fc.oneof(path, newPath), heading: fc.constant('Log'), occurrence: fc.constant(1) }),
      ),
      dry,
    ),
    delete: some(fc.record({ path }), dry),
  };
  const step = fc.oneof(
    ...Object.entries(changes).map(([tool, args]) =>
      args.map((given) => ({ tool, arguments: { ...given, dry_run: undefined, if_revision: undefined } })),
    ),
    fc
      .record({ from: folder, to: fc.constantFrom('Notes/Moved', 'Work/Moved') })
      .map((args) => ({ tool: 'move', arguments: args })),
    fc.constantFrom('Notes/Deep', 'Work', 'Private').map((where) => ({ tool: 'delete', arguments: { path: where } })),
  );
  return {
    readPath,
    tools: {
      ...changes,
      vault_info: fc.constant({}),
      stat: fc.record({ path: readPath }),
      list: some(
        scope,
        paging,
        options({
          recursive: fc.boolean(),
          glob: fc.constantFrom('*.md', '**/P*'),
          sort: fc.constantFrom('modified', 'size'),
        }),
      ),
      read: some(
        fc.oneof(
          fc.record({ path: fc.oneof(readPath, readPath, named) }),
          fc.record({
            paths: fc.array(
              fc.oneof(
                readPath,
                named,
                folder.map((where) => `${where}/`),
              ),
              { minLength: 1, maxLength: 3 },
            ),
          }),
        ),
        fc.constantFrom(
          {},
          {},
          { expand_embeds: true },
          { render: true },
          { render: true, expand_embeds: true },
          { heading: 'Log' },
          { block: 'one' },
          { start_line: 2 },
        ),
      ),
      search: some(
        fc.record({ query }),
        fc.oneof(fc.constant({}), fc.constant({}), some(scope, paging)),
        fc.oneof(
          fc.constant({}),
          options({
            also: fc.array(query, { maxLength: 2 }),
            mode: fc.constant('exact'),
            lines: fc.constant(2),
            include_excluded: fc.boolean(),
          }),
          readPath.map((like) => ({ like, query: undefined })),
          fc.record({ like: existing }),
        ),
      ),
      links: some(
        fc.record({
          kind: fc.constantFrom('incoming', 'outgoing', 'mentions', 'unresolved', 'orphans'),
          path: fc.oneof(readPath, named, fc.constant('')),
        }),
        fc.constantFrom({}, {}, { depth: 2 }),
      ),
      facets: some(fc.constantFrom({ kind: 'tags' }, { kind: 'properties' }, { property: 'up' }), scope),
      tasks: some(
        scope,
        fc.oneof(
          options({ status: fc.constant('todo'), query: word, due_before: fc.constant('2031-03-06') }),
          fc.constantFrom({ filter: 'is blocked' }, { filter: 'is blocking' }, { sort: 'priority, parent', limit: 2 }),
        ),
      ),
      query: fc.oneof(
        some(fc.record({ dataview: fc.constantFrom(...DATAVIEW), this: existing }), fc.oneof(fc.constant({}), paging)),
        fc.constantFrom({ filter: 'rnak > 0' }, { filter: 'fee > 0' }, { columns: ['fe'] }),
        fc.record({ base: folder.map((where) => `${where}/Plan.base`) }),
        some(
          fc.record({
            filter: fc.constantFrom(
              'true',
              'rank > 0',
              'file.hasLink("Pond")',
              'file.backlinks.length > 0',
              'file.hasLink(this.file)',
              'file.hasTag("idea")',
            ),
            columns: fc.subarray(
              [
                'file.backlinks',
                'file.links',
                'up.asFile().path',
                'file("Private/Diary.md").size',
                'link("Pond").asFile().folder',
              ],
              { minLength: 1 },
            ),
            this: path,
          }),
          paging,
        ),
      ),
      history: some(scope, paging),
      undo: some(
        fc
          .integer({ min: 1, max: 7 })
          .map((number) => (number < 7 ? { change: `c${number}` } : { since: '2031-03-04' })),
        dry,
      ),
      batch: some(fc.record({ operations: fc.array(step, { minLength: 1, maxLength: 2 }) }), rehearsed),
      open: fc.record({ path: readPath }),
      run_command: options({ id: fc.constantFrom('app:fold', 'app:other') }),
      activity: some(fc.constant({ agent: 'helper' }), scope, paging),
    },
  };
}

/** Calls through every door: `{ door, method, params }` for MCP, `{ door: 'http', url, body }` for the rest. */
export function calls(world, length) {
  const { tools, readPath } = toolArguments(world);
  const door = fc.constantFrom('mcp', 'stdio');
  const rpc = (method, params) => fc.record({ door, method: fc.constant(method), params });
  const tool = (toolName) => rpc('tools/call', fc.record({ name: fc.constant(toolName), arguments: tools[toolName] }));
  const url = (operation) =>
    readPath.map((path) => ({ door: 'http', url: `/afi/${operation}?path=/${encodeURIComponent(path)}` }));
  const paths = fc.constantFrom(...Object.keys({ ...world.visible, ...world.hidden }));
  const call = fc.oneof(
    ...[...Object.keys(tools), 'search', 'search', 'search', 'move', 'links'].map(tool),
    ...['stat', 'list', 'read'].map(url),
    fc
      .record({ query: fc.oneof(word, fc.constant({ regex: 'p.a' })), limit: fc.constantFrom(2, 50) })
      .map((search) => ({ door: 'http', url: '/afi/search', body: search })),
    fc.oneof(
      rpc('tools/list', fc.constant({})),
      rpc('resources/list', fc.constant({})),
      rpc('prompts/list', fc.constant({})),
      fc.constant({ door: 'http', url: '/.afi/manifest.json' }),
    ),
    rpc(
      'resources/read',
      readPath.map((path) => ({ uri: uriOf(path) })),
    ),
    rpc('prompts/get', fc.record({ name, arguments: fc.constant({ topic: 'x' }) })),
    rpc(
      'completion/complete',
      fc
        .constantFrom('', 'P', 'Work/', 'Dia')
        .map((value) => ({ ref: { type: 'ref/resource', uri: TEMPLATE }, argument: { name: 'path', value } })),
    ),
    // The owner answers proposals or brings a note to the front, or another agent works in the hidden part.
    fc.constantFrom('accept', 'accept', 'reject').map((answer) => ({ door: 'owner', answer })),
    paths.map((path) => ({ door: 'owner', focus: path })),
    body.map((content) => ({ door: 'owner', append: content })),
  );
  return fc.array(call, { minLength: length, maxLength: length });
}
