import path from 'node:path';
import { readFiles, tempFolder } from '../support/folders';
import { openGate } from '../support/gate';
import { patch, simulate, systemError } from './simulated';

const files = {
  'v.base': 'filters: file.hasLink(link("a"))\n',
  'a.md': '#old\n',
  'b.md': '#old\n',
  'Private/p.md': '[[a]]\n',
};
const agents = [
  { id: 'helper', scopes: ['*'] },
  { id: 'asker', scopes: ['*'], ask: ['write'] },
];
const settings = { agents, acl: { readPaths: ['**', '!Private'] } };

afterEach(() => jest.restoreAllMocks());

/** Each prepares a disk, and gives the function that puts a file out of reach for a moment. */
describe.each([
  [
    'is held by a scanner',
    () => (file) => {
      let refusals = 2;
      patch('openSync', (real, name, ...rest) => {
        if (name === file && refusals-- > 0) throw systemError('EBUSY');
        return real(name, ...rest);
      });
    },
  ],
  [
    'has gone to the cloud',
    (root) => {
      const { evicted } = simulate('iCloud, with every note evicted', root);
      evicted.clear();
      return (file) => evicted.add(file);
    },
  ],
])('a file that %s', (_name, prepare) => {
  let root, withhold, gate, call;
  beforeEach(async () => {
    root = tempFolder(files);
    withhold = prepare(root);
    ({ gate, call } = openGate({ root, settings, approvalWaitMs: 0 }));
    await call('facets');
  });
  afterEach(() => gate.close());

  test('gets the link repair that the owner accepts', async () => {
    await call('move', { from: 'a.md', to: 'c.md' });
    withhold(path.join(root, 'Private/p.md'));
    await gate.review.accept(gate.review.proposals()[0].id);
    expect(readFiles(root)['Private/p.md']).toBe('[[c]]\n');
  });

  test('takes part in a rename', async () => {
    withhold(path.join(root, 'b.md'));
    expect(await call('rename', { kind: 'tag', from: 'old', to: 'new' })).toMatchObject({ changed: ['a.md', 'b.md'] });
  });

  test('has its base follow a move', async () => {
    withhold(path.join(root, 'v.base'));
    expect(await call('move', { from: 'a.md', to: 'c.md' })).toMatchObject({ relinked: ['v.base'] });
  });

  test('keeps its proposal in the draft', async () => {
    await call('append', { path: 'a.md', content: 'proposed' }, 'asker');
    withhold(path.join(root, 'a.md'));
    expect((await call('read', { path: 'a.md' }, 'asker')).text).toContain('proposed');
  });
});
