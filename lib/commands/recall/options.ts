import { LIMITS } from '../../protocol/limits.js';
import { PASSAGE_KINDS, RECALL_LIMITS } from '../../protocol/recall.js';
import type { Options, OptionTable } from '../shell/command.js';
import { COMMON_OPTIONS } from '../shell/options.js';

export const RECALL_OPTIONS = {
  query: { type: 'list', alias: 'q', describe: 'Words to find, even if they begin with a dash' },
  ask: { type: 'string', describe: 'A question, loose words or a pasted error; the best hits come first' },
  regex: { type: 'string', alias: 'E', describe: 'A pattern in RE2 syntax, matched against each line' },
  digest: { type: 'boolean', describe: 'Print the conversation on one page' },
  oldest: { type: 'boolean', describe: 'Print the oldest hits first' },
  limit: { type: 'integer', min: 1, max: RECALL_LIMITS.hits, describe: 'How many hits: 10 unless said' },
  'max-chars': { type: 'integer', min: 1, max: LIMITS.hitCharacters, describe: 'How much of each: 2,000 unless said' },
  before: { type: 'string', describe: 'Go on from the hit with this id' },
  brief: { type: 'boolean', alias: 'b', describe: 'Print only the lines that match' },
  list: { type: 'boolean', alias: 'l', describe: 'Print a row for each conversation that matches' },
  kind: { type: 'list', choices: PASSAGE_KINDS, describe: 'Only passages of this kind' },
  tool: { type: 'string', describe: "Only this tool's calls and outputs; shell covers both vendors" },
  path: { type: 'string', describe: 'Only what read or changed this file: a path, or its last parts' },
  failed: { type: 'boolean', describe: 'Only outputs of tools that failed' },
  compacted: { type: 'boolean', describe: 'Only what lies before the latest compaction' },
  since: { type: 'string', describe: 'Only from this time on: 30d, 2h or an ISO date' },
  until: { type: 'string', describe: 'Only up to this time' },
  helpers: { type: 'boolean', describe: "Also search helper agents' inner steps" },
  project: { type: 'boolean', describe: "Also search the other conversations of the session's workspace" },
  cwd: { type: 'string', describe: 'Search every conversation in this folder and below' },
  all: { type: 'boolean', describe: 'Search every conversation' },
  file: { type: 'string', describe: 'Search this transcript file' },
  show: { type: 'string', describe: 'Print the hit with this id in full' },
  context: {
    type: 'integer',
    alias: 'C',
    max: RECALL_LIMITS.neighbours,
    describe: 'With --show: passages on each side',
  },
  offset: { type: 'integer', describe: 'With --show: the character to start at' },
  ...COMMON_OPTIONS,
} as const satisfies OptionTable;

export type RecallOptions = Options<typeof RECALL_OPTIONS>;
