import { unreadablePictureWarning } from '../attachments/unreadable-picture.js';
import type { Client } from '../client/connect.js';
import { persist } from '../client/follow.js';
import { checkCount } from '../protocol/attachments.js';
import { hasCode, OctError } from '../protocol/errors.js';
import { LIMITS } from '../protocol/limits.js';
import type { Params, Result } from '../protocol/methods.js';
import { APPROVAL_MODES } from './send/approvals.js';
import { noteUnreadInput } from './send/unread-input.js';
import { watchTurn } from './send/watch.js';
import { CREATION_OPTIONS, findOrCreateSession } from './session/find-or-create.js';
import { defineCommand } from './shell/command.js';
import { reachDaemon, RECONNECT_MS } from './shell/daemon.js';
import { readStdinText, readText, valuesOf } from './shell/input.js';
import { COMMON_OPTIONS } from './shell/options.js';
import { print, printRecord, tell } from './shell/output.js';

const CONNECT_MS = { least: 5000, most: 60_000 };

export const command = defineCommand({
  name: 'oct-send',
  summary: 'Send a message and print the answer',
  words: '[TEXT] [-]',
  endsWithReader: true,
  options: {
    ...COMMON_OPTIONS,
    attach: { type: 'list', alias: 'a', describe: 'Attach a file' },
    refs: { type: 'string', describe: 'Attach the uploads that oct-attach printed into this file, or - for stdin' },
    id: { type: 'string', describe: 'Send at most once: a repeat prints the first answer' },
    steer: { type: 'boolean', describe: 'Cut into the running turn instead of queueing' },
    'no-wait': { type: 'boolean', describe: "Print the turn's id once the message is saved" },
    timeout: { type: 'duration', unit: 's', describe: 'Stop the turn after this long' },
    approvals: { type: 'string', choices: APPROVAL_MODES, describe: 'What to do when the agent asks' },
    ...CREATION_OPTIONS,
  },

  async run(options, words) {
    const { url, attach = [], refs, steer } = options;
    if (options['no-wait'] && (options.timeout !== undefined || (options.approvals ?? 'wait') !== 'wait')) {
      throw new OctError('invalid', '--no-wait leaves nobody to apply --timeout or --approvals; drop one of them.');
    }
    if (refs === '-' && words.includes('-'))
      throw new OctError('invalid', 'Only one of the text and --refs can be stdin.');

    const references =
      refs === undefined ? [] : valuesOf(await readText(refs, LIMITS.messageBytes, '--refs'), ['path'], '--refs');
    if (refs !== undefined && references.length === 0)
      throw new OctError('invalid', '--refs holds no upload; nothing was sent.');
    const uploader = attach.length > 0 ? await import('../client/upload.js') : undefined;
    checkCount(attach.length + references.length);
    const files = (await uploader?.readLocalFiles(attach)) ?? [];
    const hasFiles = files.length + references.length > 0;
    const text = await readMessage(words, refs !== '-' && !(hasFiles && process.stdin.isTTY));
    if (text.trim() === '' && !hasFiles)
      throw new OctError('invalid', 'The message is empty; give some text or a file.');
    if (words.length > 0 && !words.includes('-') && refs !== '-' && ![refs, ...attach].includes('/dev/stdin'))
      noteUnreadInput();

    const client = await reachInTime(url, options.timeout);
    const session = await findOrCreateSession(client, options);
    const uploads = (await uploader?.uploadFiles(client.channel, session, files)) ?? [];
    for (const warning of uploads.map(unreadablePictureWarning)) if (warning) tell(warning);
    const fileRefs = [...references, ...uploads.map(({ path }) => path)].map((path) => ({ path }));
    const id = options.id ?? newId();
    const sent = await sendOnce(client, url, { session, id, text, fileRefs, steer, env: client.env });

    if (!options['no-wait']) return watchTurn({ ...options, ...sent });
    return options.json ? printRecord(sent.message) : print(sent.turn);
  },
});

/** The words, with stdin in place of a `-`. With no words at all, stdin if `mayRead`. */
async function readMessage(words: string[], mayRead: boolean): Promise<string> {
  const dash = words.indexOf('-');
  if (dash < 0 && (words.length > 0 || !mayRead)) return words.join(' ');
  if (process.stdin.isTTY) tell('Type the message, and end it with Ctrl+D.');
  const piped = (await readStdinText(LIMITS.messageBytes, 'A message')).replace(/\r?\n$/, '');
  const parts = [words.slice(0, Math.max(dash, 0)).join(' '), piped, words.slice(dash + 1).join(' ')];
  return parts.filter(Boolean).join('\n\n');
}

/** A cron job with a time-out must not hang on a daemon that is frozen. */
function reachInTime(url: string | undefined, timeout: number | undefined): Promise<Client> {
  return new Promise((resolve, reject) => {
    reachDaemon({ url }).then(resolve, reject);
    if (timeout === undefined) return;
    const late = new OctError('timeout', 'The daemon does not answer, and nothing was sent; see "oct doctor".');
    setTimeout(() => reject(late), Math.min(Math.max(timeout, CONNECT_MS.least), CONNECT_MS.most));
  });
}

/** The id makes it safe to send again when the daemon goes before it has answered. */
async function sendOnce(
  first: Client,
  url: string | undefined,
  params: Params<'message.send'>,
): Promise<Result<'message.send'> & Pick<Client, 'channel'>> {
  const send = async ({ channel }: Client): ReturnType<typeof sendOnce> => ({
    ...(await channel.request('message.send', params)),
    channel,
  });
  return send(first).catch((error: unknown) => {
    if (!hasCode(error, 'no_daemon')) throw error;
    return persist(async () => send(await reachDaemon({ url })), RECONNECT_MS);
  });
}

/** Unique within a session, and no secret. Loading node:crypto would cost more than the whole request. */
function newId(): string {
  return [Date.now(), process.pid, Math.floor(Math.random() * 2 ** 52)].map((part) => part.toString(36)).join('-');
}
