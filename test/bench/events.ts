import { WatchedSession } from '../support/chat.js';
import { Sandbox } from '../support/sandbox.js';
import { StandIn } from '../support/stand-in.js';
import { until } from '../support/wait.js';
import { percentile, report, round, timed, type BenchOptions } from './measure.js';

/** From the moment a vendor's line is written to the moment that each subscriber has parsed the committed message. */
async function fanOut(sandbox: Sandbox, agent: StandIn, door: 'socket' | 'WebSocket', lines: number) {
  const session = await WatchedSession.create(sandbox);
  const remote = door === 'socket' ? {} : { url: (await sandbox.status()).url, key: sandbox.ownerKey };
  const channels = await Promise.all(Array.from({ length: 100 }, () => sandbox.connect(remote)));
  const delays: number[] = [];
  let written = 0;
  let allHeard = () => {};
  for (const channel of channels) {
    await channel.request('subscribe', { session: session.id });
    channel.onEvent = (event) => {
      if (
        event.type === 'message' &&
        event.progress &&
        delays.push(performance.now() - written) % channels.length === 0
      )
        allHeard();
    };
  }
  await session.send('Go.');
  const turn = await agent.nextTurn();
  for (let line = 0; line < lines; line++) {
    turn.say(`Step ${line}: ${'a finding of ordinary length, '.repeat(8)}`);
    await new Promise((resolve) => setTimeout(resolve, 10));
    await new Promise<void>((resolve) => {
      allHeard = resolve;
      turn.startTool('make');
      written = performance.now();
    });
  }
  turn.finish('Done.');
  for (const channel of channels) channel.close();
  const p99 = percentile(delays, 99);
  const measured = `p50 ${round(percentile(delays, 50))} ms, p99 ${round(p99)} ms`;
  report(`Vendor line to 100 subscribers, ${door}`, measured, 'p99 under 10 ms', p99 < 10);
}

async function throughput(sandbox: Sandbox, agent: StandIn, perSession: number) {
  const sessions = await Promise.all(Array.from({ length: 50 }, () => sandbox.newSession({ engine: 'claude' })));
  const channel = await sandbox.connect();
  for (const session of sessions) await channel.request('message.send', { session, text: 'Go.' });
  const turns = [];
  while (turns.length < sessions.length) turns.push(await agent.nextTurn());

  const next = new Map(sessions.map((session) => [session, 0]));
  let [heard, lastSeq, disorder] = [0, 0, 0];
  channel.onEvent = (event) => {
    if (event.type !== 'message') return;
    if (event.seq <= lastSeq || !event.text.startsWith(`Step ${next.get(event.session)}:`)) disorder++;
    next.set(event.session, next.get(event.session)! + 1);
    lastSeq = event.seq;
    heard++;
  };
  await channel.request('subscribe', {});
  const total = perSession * sessions.length;
  const ms = await timed(async () => {
    for (let step = 0; step < perSession; step++) {
      const content = [
        { type: 'text', text: `Step ${step}: ${'a finding of ordinary length, '.repeat(8)}` },
        { type: 'tool_use', id: `call-${step}`, name: 'Bash', input: { command: 'make' } },
      ];
      for (const turn of turns)
        turn.process.write({ type: 'assistant', uuid: `line-${step}`, message: { id: `m${step}`, content } });
      if (step % 20 === 0) await new Promise(setImmediate);
    }
    await until(() => heard >= total, 'every event');
  });
  const rate = (1000 * total) / ms;
  const measured = `${Math.round(rate)} events/s, ${heard - total} surplus, ${disorder} out of order`;
  report(
    '50 sessions writing at once, from vendor to subscriber',
    measured,
    '5,000 a second',
    rate >= 5000 && disorder === 0,
  );
}

export async function run({ quick }: BenchOptions) {
  const sandbox = new Sandbox();
  try {
    const agent = new StandIn(sandbox);
    for (const door of ['socket', 'WebSocket'] as const) await fanOut(sandbox, agent, door, quick ? 30 : 500);
    await throughput(sandbox, agent, quick ? 40 : 600);
  } finally {
    await sandbox.close();
  }
}
