// Times what a person sees: from a key, or from the agent's token, until tmux has the bytes that draw it.
import { setTimeout as sleep } from 'node:timers/promises';
import { findProgram } from '../support/needs.js';
import { Sandbox } from '../support/sandbox.js';
import { seedMessages } from '../support/seed.js';
import { StandIn } from '../support/stand-in.js';
import { Pane } from '../tui/tmux.js';
import { median, percentile, report, round, usageOf, type BenchOptions } from './measure.js';
import { watchPane } from './pane-clock.js';

const FRAME_MS = 16;
const STEPS = 2000;
/** The end of a frame, as tmux's control mode writes it. */
const FRAME_END = '\\033[?2026l';

const CODE = 'const rows = await pool.query("select * from orders where id = $1", [id]); // at most one\n';
const PROSE = 'The **pool** closes idle sockets before `request()` is done with them, so a retry finds none. ';
const replyOf = (n: number) =>
  `Reply ${n}. ${PROSE.repeat(3)}\n\n- ${PROSE}\n- ${PROSE}\n\n\`\`\`ts\n${CODE.repeat(6)}\`\`\``;

/** Tells one token from all others on the screen. */
const mark = (index: number) => String.fromCodePoint(0x4e00 + index);

export async function run({ quick }: BenchOptions) {
  if (!findProgram('tmux')) return report('oct-tui', 'not measured: it needs tmux');
  const [count, starts, samples, idleMs] = quick ? [2000, 5, 60, 1000] : [100_000, 21, 600, 10_000];
  const sandbox = new Sandbox(undefined, { defaultEngine: 'claude' });
  try {
    const agent = new StandIn(sandbox);
    const session = await sandbox.newSession();
    await seedMessages(sandbox, session, count, (n) => (n % 2 ? `Question ${n}: ${PROSE}` : replyOf(n)));
    await sandbox.status();
    const pane = await Pane.open(sandbox, { width: 160, height: 50 });
    const { time, keys } = watchPane(sandbox, pane);

    const bare = sandbox.write('../bare.cjs', 'require("fs").writeSync(1, "ready")');
    const [nodeTimes, tuiTimes]: number[][] = [[], []];
    for (let attempt = 0; attempt <= starts; attempt++) {
      await time(keys(`'node ${bare}'`), 'bare.cjs');
      nodeTimes!.push(await time(keys('Enter'), 'ready'));
      await sleep(50);
      await time(keys('oct-tui'), 'tui');
      tuiTimes!.push(await time(keys('Enter'), `${count}.`));
      await sleep(100);
      if (attempt < starts) await time(keys('C-d'), '[?1049l').then(() => sleep(100));
    }
    const [node, tui] = [median(nodeTimes!.slice(1)), median(tuiTimes!.slice(1))];
    const measured = `${round(tui / node)}x a bare Node start (${round(tui)} ms against ${round(node)})`;
    report(`First screen of ${count} messages`, measured, 'at most 4x', tui <= 4 * node);

    const latency = async (work: string, act: (index: number) => void, signOf: (index: number) => string) => {
      const times: number[] = [];
      for (let index = 0; index < samples; index++) {
        times.push(await time(() => act(index), signOf(index)));
        await sleep(15);
      }
      const p99 = percentile(times, 99);
      report(work, `median ${round(median(times))} ms, p99 ${round(p99)} ms`, `${FRAME_MS} ms`, p99 <= FRAME_MS);
    };
    await latency(
      'A key',
      (index) => keys(index % 6 === 5 ? 'Space' : 'x')(),
      () => FRAME_END,
    );
    await latency('A page of scroll-back', keys('PageUp'), () => FRAME_END);

    keys('Enter')();
    const turn = (await agent.nextTurn()).stream(`${replyOf(0)}\n\n`.repeat(40));
    await pane.shows('Reply 0.');
    await latency(
      'A token of a 40 kB reply',
      (index) => turn.stream(`word${mark(index)} ${index % 40 ? '' : '\n\n'}`),
      mark,
    );
    turn.stream(`\n\n\`\`\`ts\n${CODE.repeat(300)}`);
    await pane.hides(mark(samples - 1));
    await latency(
      'A token of 300 lines of code',
      (index) => turn.stream(`${index % 8 ? '' : '\n'}f("${mark(index)}"); `),
      mark,
    );
    turn.finish('Done.');
    await pane.hides('esc stops');

    await pane.enter('Take many steps');
    const busy = await agent.nextTurn();
    for (let step = 1; step <= STEPS; step++)
      busy.runTool(`make part${step}`, 'Exit code 1', { failed: step % 100 === 0 });
    await pane.shows(`▸ ${STEPS} commands`);
    await latency(
      `A key in a turn of ${STEPS} steps, while more arrive`,
      (index) => {
        if (index % 4 === 0) busy.runTool(`make more${index}`);
        keys(mark(index))();
      },
      mark,
    );
    busy.finish('Done.');
    await pane.hides('esc stops');

    // V8 collects garbage for a while after a burst of work.
    await sleep(2 * idleMs);
    const pid = await pane.programPid();
    if (process.platform !== 'linux') return;
    const before = usageOf(pid);
    await sleep(idleMs);
    const { cpuMs, rss } = usageOf(pid);
    const idle = `${cpuMs - before.cpuMs} ms of CPU in ${idleMs / 1000} s; ${round(rss)} MB`;
    report('Idle', idle, 'no CPU', cpuMs === before.cpuMs);
  } finally {
    await sandbox.close();
  }
}
