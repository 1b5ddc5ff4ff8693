import { LIMITS } from '../../protocol/limits.js';
import { PASSAGE_KINDS, RECALL_LIMITS } from '../../protocol/recall.js';
import type { Options, OptionTable } from '../shell/command.js';
import { COMMON_OPTIONS } from '../shell/options.js';

export const RECALL_OPTIONS = {
  query: { type: 'list', alias: 'q', describe: 'Words to find, even if they begin with a dash' },
  ask: { type: 'string', describe: 'A question, loose words or a pasted error; the best hits come first' },
  regex: { type: 'string', alias: 'E', describe: 'A pattern in RE2 syntax, matched against each line' },
  digest: { type: 'boolean', describe: 'Print a one-page overview of the conversation' },
  oldest: { type: 'boolean', describe: 'Print the oldest hits first' },
  limit: { type: 'integer', min: 1, max: RECALL_LIMITS.hits, describe: 'How many hits to print (default 10)' },
  'max-chars': {
    type: 'integer',
    min: 1,
    max: LIMITS.hitCharacters,
    describe: 'How many characters of each hit to print (default 2,000)',
  },
  before: { type: 'string', describe: 'Continue a search after the hit with this id' },
  brief: { type: 'boolean', alias: 'b', describe: 'Print only the lines that match' },
  list: { type: 'boolean', alias: 'l', describe: 'Print a row for each conversation that matches' },
  kind: { type: 'list', choices: PASSAGE_KINDS, describe: 'Only passages of this kind' },
  tool: { type: 'string', describe: "Only this tool's calls and outputs; shell matches any agent's shell tool" },
  path: { type: 'string', describe: 'Only tool calls that read or changed this file (a path, or the end of one)' },
  failed: { type: 'boolean', describe: 'Only outputs of tools that failed' },
  compacted: { type: 'boolean', describe: 'Only passages from before the latest compaction' },
  since: { type: 'string', describe: 'Only from this time on: 30d, 2h or an ISO date' },
  until: { type: 'string', describe: 'Only up to this time' },
  helpers: { type: 'boolean', describe: 'Also search the transcripts of helper agents' },
  project: { type: 'boolean', describe: "Also search the other conversations of the session's workspace" },
  cwd: { type: 'string', describe: 'Search every conversation in this folder and below' },
  all: { type: 'boolean', describe: 'Search every conversation' },
  file: { type: 'string', describe: 'Search this transcript file' },
  show: { type: 'string', describe: 'Print the hit with this id in full' },
  context: {
    type: 'integer',
    alias: 'C',
    max: RECALL_LIMITS.neighbours,
    describe: 'With --show: how many passages to print before and after the hit',
  },
  offset: { type: 'integer', describe: 'With --show: the character to start at' },
  ...COMMON_OPTIONS,
} as const satisfies OptionTable;

export type RecallOptions = Options<typeof RECALL_OPTIONS>;
