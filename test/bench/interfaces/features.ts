// How each feature is set up, and which part of it is timed.
import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { uploadFiles } from '../../../lib/client/upload.js';
import { timed } from '../measure.js';
import type { Driver, Feature } from './driver.js';
import { REST_MS, type Stage } from './stage.js';

type Timing = (driver: Required<Driver>, stage: Stage, mark: string) => Promise<number>;

/** Each run of these reads or writes a whole chat. */
export const SLOW_FEATURES: Feature[] = ['export', 'adopt', 'clear', 'remove'];

export const FEATURES: Record<Feature, Timing> = {
  history: (driver) => timed(() => driver.history()),
  older: (driver, { size }) => timed(() => driver.older(size.messages / 2 + 50)),
  async replay(driver, { watched, size }) {
    const { entries } = await watched.request('history', { limit: Math.min(size.messages, 1000) });
    return timed(() => driver.replay(entries[0].seq));
  },
  search(driver, { write }, mark) {
    const query = write(mark);
    return timed(() => driver.search(query, mark));
  },
  searchAll(driver, { write }, mark) {
    const query = write(mark);
    return timed(() => driver.searchAll(query, mark));
  },
  async show(driver, { write, newMark, text, watched }, mark) {
    const hit = newMark();
    const q = write(mark, `${hit} ${text}`);
    const { results } = await watched.request('recall.search', { q });
    await driver.search(q, hit);
    await sleep(REST_MS);
    return timed(() => driver.show(results[0].id, mark));
  },
  send: (driver, { answerWith, text }, mark) => (answerWith(mark), timed(() => driver.send(text, mark))),
  steer: (driver, { duringTurn, text }) =>
    duringTurn(async (turn) => {
      turn.startTool('make');
      await sleep(REST_MS);
      const heard = new Promise<void>((resolve) => (turn.onSteer = resolve));
      const [time] = await Promise.all([timed(() => heard), driver.steer(text)]);
      turn.endTool();
      return time;
    }),
  stop: (driver, { duringTurn }) => duringTurn(() => timed(() => driver.stop())),
  update: (driver, { duringTurn }, mark) =>
    duringTurn((turn) => timed(() => driver.update(() => turn.say(mark).runTool('make'), mark))),
  approve: (driver, { duringTurn }, mark) =>
    duringTurn((turn) => timed(() => driver.approve(() => turn.askPermission({ command: mark }), mark))),
  attach: (driver, { answerWith, attachment }, mark) => (
    answerWith(mark),
    timed(() => driver.attach(attachment, mark))
  ),
  async download(driver, { watched, session, attachment, answerWith }, mark) {
    const fileRefs = await uploadFiles(watched.channel, session, [{ name: mark, bytes: fs.readFileSync(attachment) }]);
    answerWith('Noted.');
    await watched.say('A file.', { fileRefs });
    await sleep(REST_MS);
    return timed(() => driver.download(fileRefs[0]!.path, mark));
  },
  async compact(driver, { say, answerWith }, mark) {
    await say();
    answerWith(mark);
    return timed(() => driver.compact(mark));
  },
  async pin(driver, { watched }, mark) {
    await watched.request('session.pin', { clear: true });
    return timed(() => driver.pin(mark));
  },
  note: (driver) => timed(() => driver.note()),
  rename: (driver, _stage, mark) => timed(() => driver.rename(mark)),
  usage: (driver) => timed(() => driver.usage()),
  export: (driver) => timed(() => driver.export()),
  resume: (driver, { say }) => say().then(() => timed(() => driver.resume())),
  key: (driver) => timed(() => driver.key()),
  audit: (driver) => timed(() => driver.audit()),
  async list(driver, { watched }, mark) {
    await watched.channel.request('session.create', { name: mark });
    return timed(() => driver.list(mark));
  },
  async visit(driver, stage, mark) {
    const { id } = await stage.watched.channel.request('session.create', { name: mark });
    await driver.visit(id, mark);
    await stage.say();
    return timed(() => driver.visit(stage.session, stage.lastWords));
  },
  create: away((driver, _stage, mark) => timed(() => driver.create(mark))),
  handOff: away((driver) => timed(() => driver.handOff())),
  adopt: away((driver, stage, mark) =>
    stage.withTerminalConversation(mark, (id, title) => timed(() => driver.adopt(id, title, mark))),
  ),
  clear: onSpare((driver, session) => driver.clear(session)),
  remove: onSpare((driver, session) => driver.remove(session)),
  async signIn(driver, { watched, say }) {
    await say();
    const { url } = await watched.request('web.link');
    return timed(() => driver.signIn(url));
  },
  async signOut(driver, stage) {
    const signIn = async () => driver.signIn((await stage.watched.request('web.link')).url);
    await stage.say();
    const signedIn = await signIn();
    const time = await timed(() => driver.signOut(signedIn));
    await signIn();
    return time;
  },
  engines: (driver) => timed(() => driver.engines()),
  status: (driver) => timed(() => driver.status()),
  secret(driver, stage) {
    const { name, value } = newSecret(stage);
    return timed(() => driver.secret(name, value));
  },
  listSecrets: withSecret((driver, name) => driver.listSecrets(name)),
  removeSecret: withSecret((driver, name) => driver.removeSecret(name)),
  forgetSecrets: withSecret((driver) => driver.forgetSecrets(), { removed: true }),
};

/** It leaves a chat in another session, from which it is then brought back. */
function away(timing: Timing): Timing {
  return async (driver, stage, mark) => {
    const time = await timing(driver, stage, mark);
    await stage.say();
    await (driver as Driver).visit?.(stage.session, stage.lastWords);
    return time;
  };
}

/** It destroys a chat, so it gets one of its own. */
function onSpare(destroy: (driver: Required<Driver>, session: string) => Promise<unknown>): Timing {
  return away((driver, stage, mark) =>
    stage.withTerminalConversation(mark, async (conversation) => {
      const { id } = await stage.watched.channel.request('session.adopt', { conversation });
      await (driver as Driver).visit?.(id, mark);
      await sleep(REST_MS);
      return timed(() => destroy(driver, id));
    }),
  );
}

function newSecret({ size }: Stage) {
  const value = randomBytes(size.secret / 2).toString('hex');
  return { name: `SECRET_${randomBytes(4).toString('hex')}`, value };
}

function withSecret(
  use: (driver: Required<Driver>, name: string) => Promise<unknown>,
  { removed = false } = {},
): Timing {
  return async (driver, stage) => {
    const { name, value } = newSecret(stage);
    await stage.watched.channel.request('secret.set', { name, value });
    if (removed) await stage.watched.channel.request('secret.remove', { name });
    return timed(() => use(driver, name));
  };
}
