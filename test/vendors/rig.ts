import fs from 'node:fs';
import path from 'node:path';
import t, { type Test } from 'tap';
import { NATIVE_VENDORS, type NativeVendor } from '../support/vendors.js';
import { parseLines } from '../support/sandbox.js';
import { until } from '../support/wait.js';
import { VendorSandbox } from './sandbox.js';

/** One session with a real vendor, driven through oct's commands. */
export class Rig<Name extends string = NativeVendor> {
  readonly box: VendorSandbox;
  readonly vendor: Name;

  constructor(box: VendorSandbox, vendor: Name) {
    this.box = box;
    this.vendor = vendor;
    box.env.OCT_SESSION = 'chat';
  }

  get model() {
    return this.box.model;
  }

  create(...options: string[]) {
    return this.session('new', '--name', 'chat', '--engine', this.vendor, ...options);
  }

  session(...args: string[]) {
    return this.box.output('oct-session', args);
  }

  async show() {
    return (await this.box.records('oct-session', ['show']))[0];
  }

  /** The answer. Throws unless the turn is done. */
  send(...args: string[]) {
    return this.box.output('oct-send', args);
  }

  /** Every saved event. */
  async events(type?: string) {
    const channel = await this.box.connect();
    const events: any[] = [];
    channel.onEvent = (event) => events.push(event);
    await channel.request('subscribe', { session: this.box.env.OCT_SESSION, after: 0, follow: false });
    channel.close();
    return events.filter((event) => type === undefined || event.type === type);
  }

  /** The messages that `oct-tail` shows, as `role: text`. */
  async chat() {
    return summarise(await this.box.records('oct-tail', ['-n', '100']));
  }

  /** Waits for an approval that is pending. */
  approval() {
    return until(async () => {
      const latest = new Map((await this.events('approval')).map((approval) => [approval.id, approval]));
      return [...latest.values()].find(({ state }) => state === 'pending');
    }, 'an approval');
  }

  /** Waits until `count` turns have ended, and returns how. */
  endings(count: number) {
    return until(async () => {
      const ended = (await this.events('turn')).filter(({ state }) => state !== 'queued' && state !== 'running');
      return ended.length >= count ? ended.map(({ state }) => state) : undefined;
    }, `${count} turns to end`);
  }

  file(name: string) {
    return path.join(this.box.workspace, name);
  }

  has(name: string) {
    return fs.existsSync(this.file(name));
  }
}

export function summarise(events: string | any[]) {
  return (typeof events === 'string' ? parseLines(events) : events)
    .filter(({ type }) => type === 'message')
    .map(({ role, progress, text }) => `${progress ? 'progress' : role}: ${text}`);
}

/** Runs a test once with each vendor, each time in a sandbox of its own. */
export async function forEachVendor(
  title: string,
  body: (t: Test, rig: Rig) => Promise<void>,
  vendors = [...NATIVE_VENDORS],
) {
  for (const vendor of vendors) {
    await t.test(`${vendor}: ${title}`, async (t) => body(t, new Rig(await VendorSandbox.start(t), vendor)));
  }
}
