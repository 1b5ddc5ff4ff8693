import { setTimeout as sleep } from 'node:timers/promises';
import { LIMITS } from '../../lib/protocol/limits.js';
import { WatchedSession } from '../support/chat.js';
import { Sandbox } from '../support/sandbox.js';
import { seedMessages } from '../support/seed.js';
import { TerminalConversation } from '../support/transcript.js';
import {
  bareNode,
  median,
  race,
  report,
  reportStart,
  round,
  timed,
  usageOf,
  wholeProcess,
  type BenchOptions,
} from './measure.js';

/** A small command may take this many times as long as Node running an empty script. */
const SMALL_COMMAND_TARGET = 1.7;

const prose = (n: number) => `Message ${n}: ${'the quick brown fox jumps over the lazy dog. '.repeat(1 + (n % 12))}`;

async function startUp(sandbox: Sandbox, rounds: number) {
  const [cold, bare]: [number[], number[]] = [[], []];
  for (let run = 0; run <= rounds; run++) {
    await sandbox.stopDaemon();
    bare.push(await timed(bareNode(sandbox)));
    cold.push(await timed(wholeProcess(sandbox, 'oct-session', ['ls'])));
    // The first daemon saves its code cache after a second.
    if (run === 0) await sleep(1500);
  }
  const ratio = median(cold.slice(1)) / median(bare);
  report(
    'The first command, which starts the daemon',
    `${round(median(cold.slice(1)))} ms, ${round(ratio)}x a bare Node`,
    'at most 8x',
    ratio <= 8,
  );
}

async function smallRequests(sandbox: Sandbox, rounds: number) {
  sandbox.write('note.txt', 'A small file.\n');
  const lines = [
    'octd status',
    'oct-session ls',
    'oct session show -s small',
    'oct-session usage -s small',
    'oct-session key -s small',
    'oct-session audit',
    'oct-session stop -s small',
    'oct-session set -s sink --name sink',
    'oct-session pin -s small --clear Tabs',
    'oct-session new',
    'oct-session handoff -s small',
    'oct-session clear -s sink',
    'oct web --no-open',
    'oct-secret ls',
    'oct-secret forget --older-than 1d',
    'oct-tail -s small',
    'oct-send -s sink --no-wait hi',
    'oct-compact -s small --dry-run',
    'oct-attach -s small note.txt',
  ];
  for (const line of lines) {
    const [command, ...args] = line.split(' ');
    await reportStart(sandbox, `\`${line}\``, wholeProcess(sandbox, command!, args), rounds, SMALL_COMMAND_TARGET);
  }
  const secret = (...args: string[]) => wholeProcess(sandbox, 'oct-secret', [...args, 'TOKEN'], [0], 'a-secret-value');
  await reportStart(sandbox, '`oct-secret set`', secret('set'), rounds, SMALL_COMMAND_TARGET);
  await reportStart(sandbox, '`oct-secret rm`', secret('rm'), rounds, SMALL_COMMAND_TARGET, secret('set'));
}

async function longChat(sandbox: Sandbox, rounds: number, messages: number) {
  const tail = (session: string) => wholeProcess(sandbox, 'oct-tail', ['-s', session, '-n', '20']);
  const { small, large } = await race(rounds, { small: tail('small'), large: tail('large') });
  report(
    `\`oct-tail -n 20\` on ${messages} messages`,
    `${round(large)} ms, ${round(large / small)}x that on 100`,
    'at most 1.2x',
    large / small <= 1.2,
  );

  const { url } = await sandbox.status();
  const headers = { authorization: `Bearer ${sandbox.ownerKey}` };
  const [socket, webSocket] = [await sandbox.connect(), await sandbox.connect({ url, key: sandbox.ownerKey })];
  const pages = await race(rounds * 5, {
    socket: () => socket.request('history', { session: 'large' }),
    WebSocket: () => webSocket.request('history', { session: 'large' }),
    HTTP: async () => (await fetch(`${url}/api/sessions/large/messages`, { headers })).json(),
  });
  report(
    'A page of 50 of them',
    Object.entries(pages)
      .map(([transport, ms]) => `${transport} ${round(ms)} ms`)
      .join(', '),
  );
}

/** Each is timed at two sizes, the second ten times the first: the cost should grow no faster. */
async function growth(sandbox: Sandbox, messages: number) {
  const both = async (work: string, sizes: number[], prepare: (size: number) => Promise<() => unknown>) => {
    const times = [];
    for (const size of sizes) times.push(await timed(await prepare(size)));
    const ratio = times[1]! / times[0]!;
    report(
      `${work}: ${sizes.join(' and ')}`,
      `${times.map(round).join(' and ')} ms, ${round(ratio)}x`,
      'about 10x or less',
      ratio <= 12,
    );
  };
  const sizes = [messages / 10, messages];
  await both('`oct-session export`, messages', sizes, async (size) => {
    const session = size === messages ? 'large' : await seeded(sandbox, 'medium', size);
    await sandbox.status();
    return wholeProcess(sandbox, 'oct-session', ['export', session]);
  });
  const terminals = new Map(sizes.map((size) => [size, inTerminal(sandbox, size)]));
  const ofTerminal =
    (command: string, ...args: string[]) =>
    async (size: number) =>
      wholeProcess(sandbox, command, [...args, terminals.get(size)!]);
  await both("`oct-session export` of a terminal's, messages", sizes, ofTerminal('oct-session', 'export'));
  await both('`oct-tail` of it then, messages', sizes, ofTerminal('oct-tail', '-s'));
  await both('`oct-session adopt`, messages', sizes, ofTerminal('oct-session', 'adopt'));
  await both(
    'A turn that echoes its message, bytes',
    [Math.floor(LIMITS.messageBytes / 10), LIMITS.messageBytes],
    async (size) => {
      const session = await WatchedSession.create(sandbox, {});
      return () =>
        session.say(
          prose(11)
            .repeat(size / 500)
            .slice(0, size),
        );
    },
  );
  await both('`oct-attach`, bytes', [LIMITS.attachmentBytes / 10, LIMITS.attachmentBytes], async (size) =>
    wholeProcess(sandbox, 'oct-attach', ['-s', 'small', sandbox.write('big.bin', Buffer.alloc(size, 'data'))]),
  );
  await both('`oct-session ls`, sessions', [200, 2000], async (size) => {
    const channel = await sandbox.connect();
    for (let count = (await channel.request('session.list', {})).sessions.length; count < size; count++) {
      await channel.request('session.create', { cwd: sandbox.workspace });
    }
    return wholeProcess(sandbox, 'oct-session', ['ls']);
  });
}

async function idle(sandbox: Sandbox, seconds: number) {
  const { pid } = await sandbox.status();
  await sleep(seconds * 2000);
  const before = usageOf(pid);
  await sleep(seconds * 1000);
  const { rss, cpuMs } = usageOf(pid);
  const measured = `${round(rss)} MB, ${cpuMs - before.cpuMs} ms of CPU in ${seconds} s`;
  report('An idle daemon, after all this', measured, '80 MB, no CPU', rss <= 80 && cpuMs === before.cpuMs);
}

async function seeded(sandbox: Sandbox, name: string, messages: number) {
  await seedMessages(sandbox, await sandbox.newSession({ name }), messages, prose);
  return name;
}

function inTerminal(sandbox: Sandbox, messages: number) {
  const terminal = new TerminalConversation(sandbox);
  for (let n = 0; n < messages; n += 2) terminal.exchange(prose(n), prose(n + 1));
  return terminal.id;
}

export async function run({ quick }: BenchOptions) {
  const sandbox = new Sandbox(undefined, { engines: { sink: { protocol: 'command', command: 'true' } } });
  const [rounds, messages] = quick ? [5, 10_000] : [30, 100_000];
  try {
    await sandbox.newSession({ name: 'sink', engine: 'sink' });
    await seeded(sandbox, 'small', 100);
    await seeded(sandbox, 'large', messages);
    await startUp(sandbox, rounds / 2);
    await smallRequests(sandbox, rounds);
    await longChat(sandbox, rounds, messages);
    await growth(sandbox, messages);
    await idle(sandbox, quick ? 2 : 15);
  } finally {
    await sandbox.close();
  }
}
