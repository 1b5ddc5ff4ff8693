// What the features are timed on: one session with its agent, among others.
import { randomBytes, randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { claude, lines } from '../../recall/desk.js';
import { WatchedSession } from '../../support/chat.js';
import type { Sandbox } from '../../support/sandbox.js';
import { seedMessages } from '../../support/seed.js';
import { StandIn, type StandInTurn } from '../../support/stand-in.js';
import { TerminalConversation } from '../../support/transcript.js';
import type { Prose } from '../prose.js';
import { generateTranscript } from '../transcripts.js';

/** Between runs, so that what one left to do is not counted in the next. */
export const REST_MS = 60;
const FIRST_HANGUL = 0xac00;

/** Counts of messages and sessions, and bytes of the rest. */
export type Size = Record<'messages' | 'sessions' | 'transcript' | 'message' | 'file' | 'secret', number>;
export type Stage = Awaited<ReturnType<typeof setStage>>;

export async function setStage(sandbox: Sandbox, size: Size, prose: Prose) {
  const agent = new StandIn(sandbox);
  const message = () => prose.text(prose.size(200, 1500), 'prose');
  const home = path.join(sandbox.home, '.claude');
  const { id, file } = generateTranscript(prose, 'claude', home, sandbox.workspace, size.transcript);
  const session = await sandbox.output('oct-session', ['adopt', id]);
  await seedMessages(sandbox, session, size.messages, message);
  const watched = await WatchedSession.open(sandbox, session, { replay: false });
  for (let made = 1; made < size.sessions; made++) await watched.channel.request('session.create', {});
  await watched.request('recall.search', { q: 'xyzzyQuuxPlugh' });

  const pattern = new TerminalConversation(sandbox, { home: sandbox.mkdir('patterns') });
  for (let made = 0; made < size.messages; made += 2) pattern.exchange(message(), message());
  let marks = 0;

  const stage = {
    sandbox,
    size,
    session,
    watched,
    lastWords: '',
    text: prose.text(size.message, 'prose').replace(/\W+/g, ' ').slice(0, size.message),
    attachment: sandbox.write('data.bin', randomBytes(size.file)),

    /** One letter that no other text has, as a terminal is sent only the cells that change. */
    newMark: () => String.fromCodePoint(FIRST_HANGUL + marks++),
    answerWith: (mark: string) => {
      agent.onTurn = (turn) => (turn.isCompaction ? turn.compact(mark).finish() : turn.finish(mark));
    },
    /** A whole turn, which ends in new `lastWords`. */
    say: async () => {
      stage.answerWith((stage.lastWords = stage.newMark()));
      await watched.say('Say something.');
      await sleep(REST_MS);
    },
    duringTurn: async (work: (turn: StandInTurn) => Promise<number>) => {
      agent.onTurn = undefined;
      const started = await watched.send('Work on it.');
      const turn = await agent.nextTurn();
      await sleep(REST_MS);
      const time = await work(turn);
      if (turn.process.turn) turn.finish('Done.');
      await watched.ending(started);
      return time;
    },
    /** Adds these replies to the transcript, and returns a word that only the last one has. */
    write: (...replies: string[]) => {
      const word = `beacon${randomBytes(4).toString('hex')}`;
      const texts = replies.with(-1, `${word} ${replies.at(-1)}`);
      fs.appendFileSync(
        file,
        lines(...texts.map((text) => claude.reply(text, { timestamp: new Date().toISOString() }))),
      );
      return word;
    },
    /** As long as the session, with a title of its own, and ending in `mark`. */
    withTerminalConversation: async (mark: string, work: (id: string, title: string) => Promise<number>) => {
      const title = `Title${randomUUID().slice(0, 8)}`;
      const conversation = new TerminalConversation(sandbox).exchange(title, 'Yes.');
      fs.appendFileSync(conversation.file, fs.readFileSync(pattern.file));
      conversation.exchange('And now?', mark);
      const time = await work(conversation.id, title);
      await watched.channel.request('session.remove', { session: conversation.id }).catch(() => {});
      fs.rmSync(conversation.file);
      return time;
    },
  };
  return stage;
}
