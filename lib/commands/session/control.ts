import { describeEntry } from '../../history/wording.js';
import { OctError } from '../../protocol/errors.js';
import { LIMITS } from '../../protocol/limits.js';
import { stripControls } from '../../protocol/plain-text.js';
import { defineCommand } from '../shell/command.js';
import { pickSession, reachDaemon } from '../shell/daemon.js';
import { readStdinText } from '../shell/input.js';
import { COMMON_OPTIONS } from '../shell/options.js';
import { print, printRecord, tell } from '../shell/output.js';
import { reachSession } from './target.js';

const APPROVAL_ID = /^[0-9a-f]{8}$/;

export const stop = defineCommand({
  name: 'stop',
  summary: 'Stop the running turn or compaction, and any background work',
  words: '[SESSION]',
  options: { ...COMMON_OPTIONS, turn: { type: 'string', describe: 'Only this turn, be it queued or running' } },
  async run(options, words) {
    const { channel, session } = await reachSession(options, words);
    const result = await channel.request('session.stop', { session, turn: options.turn });
    if (options.json) printRecord(result);
    else tell(result.stopped ? 'Stopped.' : 'Nothing was running.');
  },
});

export const answer = defineCommand({
  name: 'answer',
  summary: 'Answer a pending approval or question',
  words: '[ID] allow|always|deny|TEXT',
  options: COMMON_OPTIONS,
  async run(options, words) {
    const id = words.length > 1 && APPROVAL_ID.test(words[0]!) ? words[0] : undefined;
    const text = await textOf(words.slice(id === undefined ? 0 : 1));
    if (text === '') throw new OctError('invalid', 'The answer is missing; give allow, always, deny or some text.');
    const client = await reachDaemon({ url: options.url });
    const session = id === undefined ? await pickSession(client, options.session, { writable: true }) : options.session;
    const approval = await client.channel.request('approval.answer', { session, id, answer: text });
    if (options.json) printRecord(approval);
    else tell(describeEntry(approval));
  },
});

export const pin = defineCommand({
  name: 'pin',
  summary: 'Pin text, which the agent reads after every compaction, or list the pins',
  words: '[TEXT]',
  options: { ...COMMON_OPTIONS, clear: { type: 'boolean', describe: 'Drop the pins so far' } },
  async run(options, words) {
    const text = (await textOf(words)) || undefined;
    const { channel, session } = await reachSession(options, []);
    const record = await channel.request('session.pin', { session, text, clear: options.clear });
    if (options.json) printRecord(record);
    else for (const pinned of record.pins) print(stripControls(pinned));
  },
});

async function textOf(words: string[]): Promise<string> {
  const text = words.join(' ');
  return (text === '-' ? await readStdinText(4 * LIMITS.noteCharacters, 'The text') : text).trim();
}
