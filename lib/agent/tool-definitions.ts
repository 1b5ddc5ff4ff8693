import type { Json } from '../protocol/json.js';
import { LIMITS } from '../protocol/limits.js';
import { PASSAGE_KINDS } from '../protocol/recall.js';
import { RECALL_REACHES } from '../protocol/sessions.js';
import type { ToolDefinition } from './mcp-server.js';

const text = (description: string): Json => ({ type: 'string', description });
const flag = (description: string): Json => ({ type: 'boolean', description });
const integer = (description: string): Json => ({ type: 'integer', description });
const kind = { type: 'string', enum: PASSAGE_KINDS };

/** None of the tools changes the workspace, and an agent that knows this can run them without asking. */
const READ_ONLY_HINTS = { readOnlyHint: true, destructiveHint: false, openWorldHint: false };

export const RECALL: ToolDefinition = {
  name: 'recall',
  description:
    'Search the whole record of this conversation, also what compaction dropped from your context: requests, ' +
    'replies, commands, their full output, and edits. Use it to get an exact error, value, command or instruction ' +
    'back instead of guessing or running things again. After a compaction, start with {"digest": true}. Then ask ' +
    'for one thing a call; the best hits come first. Filters are seldom needed.',
  inputSchema: {
    type: 'object',
    properties: {
      query: text(
        'A question, a few words, a pasted error or a grep pattern. Name the subject, and say what sort of thing ' +
          'you want: "what did the user say about retries", "error from the migration test", "why we dropped ' +
          'redis", "FAIL.*Login|timeout". Add any file name or identifier that you remember. Not every word has ' +
          'to match. With "show": the part to open at.',
      ),
      digest: flag(
        'The conversation on one page: what the user asked, files changed, commands, open failures and the plan.',
      ),
      show: text('The id of a hit to read in full, in place of a search.'),
      path: text('Only what read or changed this file: its path, or the last parts of it.'),
      exact: flag(
        'Take the query as words that must all be in one passage, and list the newest first. "Double quotes" make ' +
          `a phrase. At most ${LIMITS.queryTerms} terms.`,
      ),
      kind: {
        anyOf: [kind, { type: 'array', items: kind }],
        description: 'Only such passages. "typed" is what the user wrote.',
      },
      tool: text('Only calls and output of this tool. "shell" is any command.'),
      failed: flag('Only output of calls that failed, or whose output says so.'),
      compacted: flag('Only what lies before the latest compaction.'),
      since: text('Only from this time on: 30m, 2h, 7d or an ISO date.'),
      until: text('Only up to this time.'),
      helpers: flag('Also search the inner steps of subagents.'),
      brief: flag('Only the matching lines of each hit.'),
      limit: integer(
        `How many hits, at most ${LIMITS.hits}. A reply has 8,000 characters unless this or maxChars needs more.`,
      ),
      maxChars: integer(`Characters for each hit, at most ${LIMITS.hitCharacters}.`),
      before: text('For the next page: the id that the last page ended with.'),
      context: integer('With "show": how many passages to add on each side.'),
      offset: integer('With "show": where in a long hit to go on.'),
      scope: {
        type: 'string',
        enum: RECALL_REACHES,
        description: '"project" also searches the other conversations of this workspace, if the user has allowed it.',
      },
      session: text('Only if you were told that you may search the session that handed over to you: its id.'),
    },
  },
  annotations: { title: 'Search this conversation', ...READ_ONLY_HINTS },
};

export const SEND_STATUS_UPDATE: ToolDefinition = {
  name: 'send_status_update',
  description:
    'Tell the user of a finding, a blocker or a change of direction while you go on working. It does not wait for ' +
    'a reply. Not for routine steps, nor for your final answer.',
  inputSchema: {
    type: 'object',
    properties: {
      message: text('One or two sentences.'),
      stage: text('A word or two for the phase of the work, such as "testing".'),
      progress: { type: 'number', description: 'How far the work has come, in percent.' },
    },
    required: ['message'],
  },
  annotations: { title: 'Send a status update', ...READ_ONLY_HINTS },
};

export const REQUEST_USER_APPROVAL: ToolDefinition = {
  name: 'request_user_approval',
  description:
    'Ask the user for a decision and wait for it. While the call is still running, keep waiting ' +
    'and do not act. If nobody answers in time, that is a refusal.',
  inputSchema: {
    type: 'object',
    properties: {
      summary: text('What you want to do and why. The user may not have looked at your tool calls.'),
      question: text('The decision that you need.'),
      options: { type: 'array', items: { type: 'string' }, description: 'Answers to offer. Any other may come.' },
    },
    required: ['summary', 'question'],
  },
  annotations: { title: 'Ask the user', ...READ_ONLY_HINTS },
};
