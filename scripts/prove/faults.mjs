const fault = (name, file, find, replace, ...tests) => ({
  name,
  file: `src/${file}.ts`,
  find,
  replace,
  ...(tests.length > 0 && { tests }),
});

const HOLDS = 'test/hiding/holds';

/** Ways in which hidden files could sway a reply. The twin-vault test must catch each. */
export const LEAKS = [
  fault('term statistics over all files', 'search/scorer', 'this.files = files;', 'this.files = ids.length;'),
  fault('typos mended to hidden words', 'search/scorer', 'if (frequency > 0) visible.push', 'visible.push'),
  fault('a link resolved to a hidden note', 'index/visible-index', 'if (this.sees(entry)) paths.push', 'paths.push'),
  fault(
    'nearness among hidden files',
    'search/meaning/meaning',
    'index.compare(vector, entries)',
    'index.compare(vector, corpus.tables.sorted)',
  ),
  fault('backlinks from hidden notes', 'index/visible-index', 'if (!this.sees(source)) continue;', ''),
  fault('inlinks from hidden notes', 'index/resolved-links', 'if (!this.index.sees(source)) continue;', ''),
  fault('counts before filtering', 'index/visible-index', 'if (this.sees(entry)) files.push', 'files.push'),
  fault(
    'a folder that holds only hidden files',
    'index/visible-index',
    'if (this.sees(this.tables.sorted[at] as Entry)) return true',
    'return true',
  ),
  fault(
    'a shared change counter',
    'journal/journal',
    'this.ledger.nextNumber(origin.agent)',
    'this.ledger.items.length + 1',
  ),
  fault(
    'suggestions from the whole vault',
    'gate/gate',
    'explain: suggest',
    'explain: (error) => suggest(error, { mayList: true, index: () => this.reader() })',
  ),
  fault(
    'a move that spells links by hidden namesakes',
    'changes/staged-links',
    "whose === 'real' || this.sees(entry)",
    'true',
  ),
  fault('a drop box that tells the numbered name', 'view/past', 'path: asked ?? file.path', 'path: file.path'),
  fault(
    'a symlink followed to a hidden file',
    'index/open-file',
    'real === path ? undefined : pathDenial(access, real)',
    'undefined',
  ),
  fault('names resolved to hidden notes', 'index/visible-index', '.filter((entry) => this.sees(entry))', ''),
  fault('broken links in hidden notes', 'changes/broken-links', 'links.sees(source) ?', 'true ?'),
  fault('a hard link served', 'disk/disk', 'stats.nlink > 1', 'false'),
  fault('hideTags applied to the index only', 'index/open-file', 'denial ? { denial }', 'false ? { denial }'),
];

const MEANING = 'test/meaning/search';
const UNSENT = 'test/meaning/hidden';
const [DISK, GATE, TOOLS, UNDO, ASK] = [
  'test/disk',
  'test/gate',
  'test/tools/writing',
  'test/journal/undo',
  'test/journal/proposals',
];

/** Checks whose removal some test must notice. */
export const GUARDS = [
  fault('containment in the vault', 'disk/disk', '!file?.startsWith(this.prefix)', '!file', DISK),
  fault('the descriptor is the checked file', 'disk/disk', 'this.isAt(fd, stats, located.file)', 'true', DISK),
  fault('regular files only', 'disk/disk', '!stats.isFile()', 'false', DISK),
  fault('case on a disk that masks it', 'disk/disk', 'this.masksCase &&', 'false &&', DISK),
  fault('a hold in the index', 'index/open-file', 'holds.denial(access, file.path) ??', '', HOLDS),
  fault('a hold on the first read', 'gate/dispatch', 'await hiding.confirm();', '', HOLDS),
  fault('a version that is gone before it is judged', 'hiding/surveyor', 'this.onFleeting();', ';', HOLDS),
  fault('a right guess is not held', 'hiding/by-content', 'isKeptFrom(source, arrival.expected.agent)', 'false', HOLDS),
  fault('settings ahead of a rename', 'hiding/by-rules', 'outOfStep.add(agent);', ';', HOLDS),
  fault('holds on upgrade', 'hiding/surveyor', 'await holdAfterUpgrade(pass, parts);', ';', 'test/hiding/upgrade'),
  fault(
    'a repair spells no hidden path',
    'changes/repairs',
    '!transaction.wouldTell(',
    '1 || (',
    'test/hiding/telling',
  ),
  fault('legal names', 'changes/transaction', 'if (fault === undefined) continue;', 'continue;', DISK),
  fault(
    'write rights on the real path',
    'changes/transaction',
    'this.need(found.file.path, [operation], path);',
    '',
    DISK,
  ),
  fault(
    'names that differ by case',
    'disk/siblings',
    'this.listing(folder).byFold.get(foldCase(name)) ?? []',
    '[]',
    DISK,
  ),
  fault('scopes', 'policy/rights', 'if (access.holds(scope)) return;', 'return;', GATE),
  fault('read-only', 'gate/dispatch', 'access.readOnly &&', 'false &&', GATE),
  fault('rate tiers', 'gate/dispatch', 'wait > 0', 'false', GATE),
  fault('the check after a call', 'gate/dispatch', 'if (!call.trace.acted) await call.confirm();', '', GATE),
  fault('rules on a change', 'changes/transaction', 'if (this.may(path, ...operations)) return;', 'return;', GATE),
  fault('bytes unchanged since they were read', 'disk/writer', 'if (expected &&', 'if (false &&', TOOLS),
  fault('if_revision', 'index/open-file', 'expected === this.revision', 'true', TOOLS),
  fault('runnable code', 'changes/transaction', '!this.code.addsCode(next, earlier)', 'true', TOOLS),
  fault(
    'undo keeps later work',
    'changes/replay',
    'opened.bytes.equals(step.before)',
    '(step.before = opened.bytes)',
    UNDO,
  ),
  fault('undo needs the rights', 'changes/undo', 'checkRights(transaction, step, { dropBox: false })', '0', UNDO),
  fault('a full journal', 'journal/journal', 'if (fits()) return;', 'return;', UNDO),
  fault('asking first', 'changes/asking', 'access.ask.length > 0', 'false', ASK),
  fault('a proposal needs the rights', 'changes/changes', ': accessFor(request)', ': OWNER_ACCESS', ASK),
  fault(
    'a rename that hides or uncovers',
    'changes/bulk',
    'this.#hidingTags.length === 0',
    'true',
    'test/tools/rename',
  ),
  fault('the scope for many notes', 'tools/many-notes', "edits.needScopes(['bulk:notes']);", '', 'test/tools/bulk'),
  fault(
    'added text keeps its neighbours',
    'markdown/structure',
    'return old.every(isKept) &&',
    'return true ||',
    'test/tools/append',
  ),
  fault('recovery', 'journal/applier', "if (state.is === 'absent') return;", 'return;', 'test/journal/crash'),
  fault('the pinned hash', 'embedding/download', "hash.digest('hex') === sha256", 'true', 'test/meaning/download'),
  fault('an endpoint on this computer', 'policy/schema', '.refine(isLoopbackUrl,', '.refine(Boolean,', MEANING),
  fault('vectors of another model', 'embedding/vector-store', '>= SAME_MODEL', '>= -1', MEANING),
  fault('stdio is no agent', 'gate/audience', 'includesStdio = false', 'includesStdio = true', UNSENT),
  fault('a model needs the read scope', 'gate/audience', "!access?.holds('read:notes')", '!access', UNSENT),
  fault('hidden while it waits', 'search/meaning/meaning-index', '!(await this.mayEmbed(entry))', 'false', UNSENT),
  fault(
    'readiness from the view',
    'search/meaning/meaning',
    'if (missing.length === 0) return true;',
    "if (missing.length === 0) return run.status.state === 'ready';",
    UNSENT,
  ),
];
