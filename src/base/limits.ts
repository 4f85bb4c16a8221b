const MB = 1024 * 1024;

/** Every stated limit. Past one, the call is refused at once with `too_large` or `invalid_path`. */
export const LIMITS = {
  /** Bytes in one request. */
  requestBytes: 16 * MB,
  /** Bytes in a file that is read, changed or deleted. */
  fileBytes: 64 * MB,
  /** Bytes in a note whose text is indexed. A larger one is found by name only. */
  noteBytes: 4 * MB,
  /** Bytes in an image that is returned as an image. */
  imageBytes: 5 * MB,
  /** Characters that embeds add to one read, and likewise rendered queries. */
  embedCharacters: 1_000_000,
  /** Characters in a path. */
  pathLength: 1024,
  /** Characters in one file or folder name; bytes in a new one. */
  nameLength: 255,
  /** Characters in a search query, a Bases expression, or an argument that names a heading, block or property. */
  queryLength: 4096,
  /** Other phrasings of one search, and lines of context on each side of a matching line. */
  phrasings: 10,
  contextLines: 20,
  /** Characters in an agent's glob. */
  globLength: 400,
  /** Instructions in a compiled regular expression: about one for each character, times its repeat counts. */
  regexInstructions: 1200,
  /** Depth of brackets in a query or expression. */
  nesting: 64,
  /** Operations in one batch. */
  batchOperations: 100,
  /** Files that one change touches. */
  changeFiles: 20_000,
  /** Old and new bytes that one change records. */
  changeBytes: 256 * MB,
  /** Proposals of one agent that wait for the owner. */
  pendingProposals: 100,
  /** Characters in a result before it is cut and gives a cursor. */
  pageCharacters: 10_000,
  /** Characters after which the dry run of one edit in many files shows no further file. */
  sampleCharacters: 1_000,
  /** Characters in a base's YAML, in the expressions that choose and order a query's rows, and in those that show them. */
  baseCharacters: 50_000,
  /** Keys, values and punctuation in a base's YAML, which is parsed without a pause. About 1,000 lines. */
  baseTokens: 7_000,
  /** Characters in a Dataview query or inline expression. */
  dataviewCharacters: 20_000,
  /** Rows that a Dataview query holds at any step, as after FLATTEN. */
  dataviewRows: 1_000_000,
  /** Blocks and embedded bases, and inline expressions, that one `read` runs. Further ones are left as they are. */
  renderedBlocks: 100,
  renderedExpressions: 1000,
  /** The work of one such `read`, as a number of queries that each spend all that they may. */
  renderedWork: 4,
  /** Rows and characters in one rendered block, before it is cut and says so. */
  renderedRows: 200,
  renderedCharacters: 100_000,
  /** Columns, sort keys or summaries in one query, each. */
  queryColumns: 100,
  /** Depth of a Bases or Dataview expression, counting chained operators and the formulas that it uses. */
  expressionDepth: 500,
  /** Steps that a query spends on one row or one summary. A step is about one operator or list item. */
  rowSteps: 2_000_000,
  /** Steps that a whole query spends: `querySteps`, plus `queryStepsPerFile` for each visible file. */
  querySteps: 10_000_000,
  queryStepsPerFile: 5_000,
  /** Characters in the line of a task that `set_task` changes. */
  taskCharacters: 20_000,
  /** Characters in a task's recurrence rule. A longer one is no rule. */
  recurrenceLength: 200,
  /** Instructions in a Tasks query, with its presets and the global query. Its characters are bound by `queryLength`. */
  taskInstructions: 200,
  /** Values in the JSON of one request. Its depth is bound by `nesting`. */
  requestValues: 100_000,
  /** Open connections. One more closes the longest unused, those that never showed a token first. */
  connections: 512,
  /** Requests of one agent that are under way at once, and the bytes that they hold. Past either: `throttled`. */
  agentRequests: 256,
  agentBytes: 128 * MB,
  /** Milliseconds to send a request's headers, to send all of it, and for a connection to stay silent. */
  headersMs: 10_000,
  requestMs: 30_000,
  idleMs: 120_000,
  /** Bytes of events that a listener may leave unread before it is dropped. */
  unreadEventBytes: MB,
  /** Entries in one page of AFI results or MCP resources. */
  pageEntries: 1000,
  /** Characters in a note's properties, with YAML aliases expanded. Past it they count as unparsable. */
  propertiesCharacters: 100_000,
  /** Headings, blocks or matches that an error offers as candidates. */
  candidates: 20,
  /** Characters in an ACL pattern. */
  patternLength: 4096,
  /** Choices that the braces of one ACL pattern stand for. */
  patternChoices: 256,
  /** Notes that one audit entry names as seen. It counts the rest. */
  loggedNotes: 100,
  /** Characters that the owner adds to a rejection. */
  rejectionCharacters: 500,
  /** Newest audit entries that are always kept. */
  auditEntries: 100_000,
} as const;
