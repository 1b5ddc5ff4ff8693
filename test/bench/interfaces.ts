// Every feature through every interface, in a small session and a large one. The agent answers at once.
import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { LIMITS } from '../../lib/protocol/limits.js';
import { claude, lines } from '../recall/desk.js';
import { WatchedSession } from '../support/chat.js';
import { Sandbox } from '../support/sandbox.js';
import { seedMessages } from '../support/seed.js';
import { StandIn, type StandInTurn } from '../support/stand-in.js';
import * as chats from './interfaces/chats.js';
import type { Driver } from './interfaces/driver.js';
import * as programs from './interfaces/programs.js';
import { type BenchOptions, median, report, round, timed } from './measure.js';
import { Prose } from './prose.js';
import { generateTranscript } from './transcripts.js';

const INTERFACES = {
  command: programs.commands,
  socket: programs.socket,
  WebSocket: programs.webSocket,
  HTTP: programs.http,
  MCP: programs.mcp,
  page: chats.page,
  TUI: chats.terminal,
};
const FEATURES = ['history', 'search', 'send', 'update', 'approve', 'attach', 'compact'] as const;
const SMALL = { messages: 100, transcript: 1e6, message: 40, file: 20_000 };
const LARGE = { messages: 100_000, transcript: 200e6, message: 200_000, file: LIMITS.attachmentBytes };
/** Between runs, so that what one left to do is not counted in the next. */
const REST_MS = 60;

export async function run({ quick, seed }: BenchOptions) {
  for (const size of quick ? [SMALL] : [SMALL, LARGE]) {
    const sandbox = new Sandbox();
    await timeAll(sandbox, size, new Prose(seed), quick ? 2 : 7).finally(() => sandbox.close());
  }
}

async function timeAll(sandbox: Sandbox, size: typeof SMALL, prose: Prose, rounds: number) {
  const agent = new StandIn(sandbox);
  const home = path.join(sandbox.home, '.claude');
  const { id, file } = generateTranscript(prose, 'claude', home, sandbox.workspace, size.transcript);
  const session = await sandbox.output('oct-session', ['adopt', id]);
  await seedMessages(sandbox, session, size.messages, () => prose.text(prose.size(200, 1500), 'prose'));
  const watched = await WatchedSession.open(sandbox, session, { replay: false });
  await watched.request('recall.search', { q: 'xyzzyQuuxPlugh' });
  const attachment = sandbox.write('data.bin', randomBytes(size.file));
  const text = prose.text(size.message, 'prose').replace(/\W+/g, ' ').slice(0, size.message);

  let marks = 0;
  const newMark = () => `Mark${++marks}x`;
  const answerWith = (mark: string) =>
    (agent.onTurn = (turn) => (turn.isCompaction ? turn.compact(mark).finish() : turn.finish(mark)));
  const duringTurn = async (work: (turn: StandInTurn) => Promise<number>) => {
    agent.onTurn = undefined;
    const id = await watched.send('Work on it.');
    const turn = await agent.nextTurn();
    await sleep(REST_MS);
    const time = await work(turn);
    turn.finish('Done.');
    await watched.ending(id);
    return time;
  };
  const timeOnce: Record<(typeof FEATURES)[number], (driver: Required<Driver>, mark: string) => Promise<number>> = {
    history: (driver) => timed(() => driver.history()),
    search(driver, mark) {
      const query = `beacon${randomBytes(4).toString('hex')}`;
      fs.appendFileSync(file, lines(claude.reply(`${query} ${mark}`, { timestamp: new Date().toISOString() })));
      return timed(() => driver.search(query, mark));
    },
    send: (driver, mark) => (answerWith(mark), timed(() => driver.send(text, mark))),
    update: (driver, mark) =>
      duringTurn((turn) => timed(() => driver.update(() => turn.say(mark).runTool('make'), mark))),
    approve: (driver, mark) =>
      duringTurn((turn) => timed(() => driver.approve(() => turn.askPermission({ command: mark }), mark))),
    attach: (driver, mark) => (answerWith(mark), timed(() => driver.attach(attachment, mark))),
    async compact(driver, mark) {
      answerWith('Noted.');
      await watched.say('Note this.');
      answerWith(mark);
      await sleep(REST_MS);
      return timed(() => driver.compact(mark));
    },
  };

  const cells = new Map(FEATURES.map((feature) => [feature, [] as string[]]));
  for (const [name, open] of Object.entries(INTERFACES)) {
    const lastWords = newMark();
    answerWith(lastWords);
    await watched.say('Say something.');
    const driver = await open({ sandbox, session, lastWords });
    for (const feature of FEATURES.filter((each) => driver[each])) {
      const times = [];
      for (let count = 0; count <= rounds; count++) {
        await sleep(REST_MS);
        times.push(await timeOnce[feature](driver as Required<Driver>, newMark()));
        await driver.tidy?.(feature);
      }
      cells.get(feature)!.push(`${name} ${round(median(times.slice(1)))}`);
    }
    await driver.close?.();
  }
  for (const [feature, times] of cells) report(`${size.messages} messages: ${feature}`, `${times.join(', ')} ms`);
}
