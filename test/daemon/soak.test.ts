import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import t from 'tap';
import { connect } from '../../lib/client/connect.js';
import { follow, retryWhileUnreachable } from '../../lib/client/follow.js';
import { uploadFiles } from '../../lib/client/upload.js';
import { OctError } from '../../lib/protocol/errors.js';
import { checkDatabase } from '../../lib/store/check.js';
import { Database } from '../../lib/store/database.js';
import { WatchedSession } from '../support/chat.js';
import { Sandbox } from '../support/sandbox.js';
import { StandIn } from '../support/stand-in.js';
import { isAlive, until } from '../support/wait.js';

const KILLS = Number(process.env.SOAK_KILLS ?? 8);
const SEED = Number(process.env.SOAK_SEED ?? 1);
t.setTimeout(120_000 + KILLS * 10_000);

/** Each actor draws from its own sequence, so that timing does not change what it does. */
function generator(actor: number) {
  let state = SEED * 7919 + actor;
  const next = () => (state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32;
  return {
    below: (bound: number) => Math.floor(next() * bound),
    pick: <Item>(items: Item[]) => items[Math.floor(next() * items.length)]!,
  };
}

const sandbox = new Sandbox(t, { engines: { brief: { protocol: 'command', command: 'wc' } } });
const agent = new StandIn(sandbox);
const sessions = await Promise.all(['claude', 'claude', 'brief'].map((engine) => sandbox.newSession({ engine })));
let { url, pid } = await sandbox.status();
const key = sandbox.ownerKey;
let running = true;

const acknowledged = new Set<string>();
const steers = new Set<string>();
const delivered: string[] = [];
const seen: any[] = [];

/** By vendor conversation, the messages whose turns were answered. */
const answered = new Map<string, string[]>();
const forgotten: string[] = [];
const copies = new Map<string, Buffer>();
let harmed = 0;

/** What may befall a transcript while its vendor runs. */
const HARMS: ((file: string) => void)[] = [
  (file) => fs.rmSync(file),
  (file) => fs.writeFileSync(file, copies.get(file) ?? ''),
  (file) => fs.truncateSync(file, Math.max(0, fs.statSync(file).size - 700)),
  (file) =>
    fs.writeFileSync(
      file,
      fs.readFileSync(file).fill(0, Math.max(0, fs.statSync(file).size - 900), fs.statSync(file).size - 1),
    ),
];

function harmSometimes(file: string) {
  const fate = running ? harm.below(16) : Infinity;
  if (fate === HARMS.length) copies.set(file, fs.readFileSync(file));
  if (fate >= HARMS.length) return;
  HARMS[fate]!(file);
  harmed++;
}

const harm = generator(5);
const vendor = generator(0);
agent.onTurn = async (turn) => {
  if (turn.isCompaction) return turn.compact('Summary.').finish();
  const message = turn.text.replace(/^<oct-catch-up>[^]*<\/oct-catch-up>\s*/, '').split('\n')[0]!;
  delivered.push(message);
  const { conversation, context, transcript } = turn.process;
  const known = new Set(context.join('\n').split('\n'));
  const earlier = answered.get(conversation) ?? [];
  forgotten.push(...earlier.filter((text) => !known.has(text)));
  const fate = running ? vendor.below(12) : Infinity;
  turn.stream('Work').say('Working.').startTool('make');
  if (fate === 0) return isAlive(turn.process.pid) && process.kill(turn.process.pid, 'SIGKILL');
  if (fate < 6) await sleep(vendor.below(80));
  if (turn.process.turn !== turn) return;
  turn.endTool().say('Done.');
  // A steer that the daemon was killed over is still queued, and reaches the model later as a turn of its own.
  if (!steers.has(message)) answered.set(conversation, [...earlier, message]);
  // oct must have seen the file once: the stand-in, unlike a real vendor, does not report a missing conversation.
  if (earlier.length > 2) harmSometimes(transcript);
  turn.finish();
};

const open = async (transport: string) =>
  (
    await connect({
      url: transport === 'socket' ? undefined : url,
      start: false,
      env: { ...sandbox.env, OCT_KEY: key },
    })
  ).channel;

async function viaChannel(
  transport: string,
  work: (channel: Awaited<ReturnType<typeof open>>) => Promise<unknown>,
  dropAfterMs?: number,
) {
  const channel = await open(transport);
  if (dropAfterMs !== undefined) setTimeout(() => channel.close(), dropAfterMs);
  return work(channel).finally(() => channel.close());
}

async function viaHttp(route: string, body: string | FormData) {
  const headers = {
    authorization: `Bearer ${key}`,
    ...(typeof body === 'string' && { 'content-type': 'application/json' }),
  };
  const { status, text } = await fetch(`${url}/api/sessions/${route}`, { method: 'POST', headers, body })
    .then(async (response) => ({ status: response.status, text: await response.text() }))
    .catch(() => ({ status: 503, text: '' }));
  if (status !== 200) throw new OctError(status === 503 ? 'no_daemon' : 'failed', `HTTP ${status} ${text}`);
  return JSON.parse(text);
}

async function upload(transport: string, session: string, text: string) {
  const file = { name: 'a.txt', bytes: Buffer.from(text) };
  if (transport !== 'http') return viaChannel(transport, (channel) => uploadFiles(channel, session, [file]));
  const form = new FormData();
  form.append('files', new Blob([file.bytes]), file.name);
  return (await viaHttp(`${session}/attachments`, form)).uploaded;
}

async function client(transport: string, actor: number) {
  const random = generator(actor);
  for (let count = 0; running; count++, await sleep(random.below(120))) {
    const session = random.pick(sessions);
    const beyondHttp = transport === 'http' ? [] : ['compact', 'stop', 'clear'];
    const action = random.pick([...Array(12).fill('send'), 'attach', 'attach', ...beyondHttp]);
    if (action !== 'send' && action !== 'attach') {
      const request = viaChannel(
        transport,
        (channel) => channel.request(`session.${action}` as 'session.stop', { session }),
        300,
      );
      await request.catch((error) => (['no_daemon', 'busy'].includes(error.code) ? undefined : Promise.reject(error)));
      continue;
    }
    const id = `${transport}-${count}`;
    const body = { id, text: id, steer: random.below(3) === 0, fileRefs: [] as { path: string }[] };
    if (body.steer) steers.add(id);
    if (action === 'attach') body.fileRefs = await retryWhileUnreachable(() => upload(transport, session, id), 60_000);
    const drop = () => (random.below(5) === 0 ? 0 : undefined);
    const send = () =>
      viaChannel(transport, (channel) => channel.request('message.send', { session, ...body }), drop());
    await retryWhileUnreachable(
      transport === 'http' ? () => viaHttp(`${session}/messages`, JSON.stringify(body)) : send,
      60_000,
    );
    acknowledged.add(id);
  }
}

async function subscriber() {
  const reconnect = () => open('websocket');
  const onEvent = (event: any) => {
    if (event.seq) seen.push(event);
    return event.text === 'The end.';
  };
  await follow({
    channel: await retryWhileUnreachable(reconnect, 60_000),
    reconnect,
    session: undefined,
    after: 0,
    retryForMs: 60_000,
    onEvent,
  });
}

async function killer() {
  const random = generator(4);
  for (let kill = 0; kill < KILLS; kill++) {
    // A client that has subscribed and never reads again.
    const stalled = sandbox.start('oct-tail', ['--all', '-f', '--url', url], { env: { OCT_KEY: key } }).child;
    await sleep(200 + random.below(300));
    stalled.kill('SIGSTOP');
    await sleep(random.below(700));
    process.kill(pid, 'SIGKILL');
    stalled.kill('SIGKILL');
    await until(() => !isAlive(pid));
    ({ url, pid } = await sandbox.status());
  }
  running = false;
}

function processesOfSandbox() {
  const isOurs = (id: string) => {
    try {
      return fs.readFileSync(`/proc/${id}/environ`, 'latin1').includes(sandbox.root) && isAlive(Number(id));
    } catch {
      return false;
    }
  };
  return process.platform === 'linux'
    ? fs.readdirSync('/proc').filter((id) => /^\d+$/.test(id) && isOurs(id))
    : agent.processes.filter(({ pid }) => isAlive(pid));
}

t.test(`${KILLS} kills of the daemon, seed ${SEED}`, async (t) => {
  const subscribed = subscriber();
  await Promise.all([killer(), client('socket', 1), client('websocket', 2), client('http', 3)]);
  for (const id of sessions) {
    const session = await WatchedSession.open(sandbox, id);
    await until(async () => (await session.record()).state === 'idle', 'the queue to empty', 600_000);
    t.equal(
      (await session.say(id === sessions.at(-1) ? 'The end.' : `Last in ${id}`)).state,
      'done',
      'no lock is stuck',
    );
  }
  await subscribed;
  await sandbox.stopDaemon();
  await until(() => processesOfSandbox().length === 0, 'every process to end');

  const file = path.join(sandbox.octHome, 'oct.db');
  t.same(await checkDatabase(file), []);
  const database = await Database.open(file, { readOnly: true });
  const rows = await database.query<{ seq: number; body: string }>('SELECT seq, body FROM events ORDER BY seq');
  await database.close();
  const events = rows.map(({ seq, body }) => ({ seq, ...JSON.parse(body) }));
  const tally = (ids: string[]) =>
    ids.reduce((counts, id) => counts.set(id, (counts.get(id) ?? 0) + 1), new Map<string, number>());

  const saved = tally(events.filter(({ role }) => role === 'user').map(({ id }) => id));
  t.ok(acknowledged.size > KILLS);
  t.same(
    events.filter(({ id, attachments }) => attachments?.some((file: any) => fs.readFileSync(file.path, 'utf8') !== id)),
    [],
    'each attachment is whole',
  );
  t.same(
    [...acknowledged].filter((id) => saved.get(id) !== 1),
    [],
    'each acknowledged message is saved once',
  );
  // A steer is sent again if the vendor dies before it has said that it took it.
  t.same(
    [...tally(delivered)].filter(([text, count]) => count > 1 && !steers.has(text)),
    [],
    'none is run twice',
  );

  t.ok(harmed > 0);
  t.same(forgotten, [], "the model's next request holds every turn, whatever became of the transcript");

  const lasting = events.filter(({ type }) => ['turn', 'compaction'].includes(type));
  const endings = tally(lasting.filter(({ state }) => !['queued', 'running'].includes(state)).map(({ id }) => id));
  t.same(
    lasting.filter(({ id }) => endings.get(id) !== 1),
    [],
    'each turn and compaction ends exactly once',
  );

  const bySeq = new Map(events.map((event) => [event.seq, event]));
  t.same(
    seen.filter((event, index) => event.seq <= (seen[index - 1]?.seq ?? 0) || bySeq.get(event.seq)?.id !== event.id),
    [],
  );
  const seenTurns = new Set(seen.map(({ seq }) => seq));
  t.same(
    events.filter(({ type, seq }) => type === 'turn' && seq < seen.at(-1).seq && !seenTurns.has(seq)),
    [],
    'the subscriber missed none',
  );
  t.notMatch(fs.readFileSync(path.join(sandbox.octHome, 'log'), 'utf8'), /unexpected|crashed/);
  t.comment(
    `${acknowledged.size} messages, ${events.length} events, ${agent.processes.length} vendor processes, ${harmed} harmed transcripts`,
  );
});
