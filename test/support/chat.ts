import type { Channel } from '../../lib/protocol/channel.js';
import type { Sandbox } from './sandbox.js';
import { until } from './wait.js';

/** A session with a subscriber of its own, for tests that speak the protocol. */
export class WatchedSession {
  readonly events: any[] = [];

  private constructor(
    readonly channel: Channel,
    readonly id: string,
  ) {
    channel.onEvent = (event) => this.events.push(event);
  }

  static async create(sandbox: Sandbox, settings: object = { engine: 'claude' }) {
    return WatchedSession.open(sandbox, await sandbox.newSession(settings));
  }

  /** With `replay`, `events` also holds the events that were saved earlier. */
  static async open(sandbox: Sandbox, id: string, { replay = true } = {}) {
    const session = new WatchedSession(await sandbox.connect(), id);
    await session.request('subscribe', replay ? { after: 0 } : {});
    return session;
  }

  request(method: string, params: object = {}): Promise<any> {
    return this.channel.request(method as never, { session: this.id, ...params } as never);
  }

  /** Sends a message and returns the id of its turn. */
  async send(text: string, params: object = {}): Promise<string> {
    return (await this.request('message.send', { text, ...params })).turn;
  }

  /** Sends, and waits for the turn's final event. */
  async say(text: string, params: object = {}) {
    return this.ending(await this.send(text, params));
  }

  event(fields: object) {
    const matches = (event: any) => Object.entries(fields).every(([key, value]) => event[key] === value);
    return until(() => this.events.find(matches), `an event like ${JSON.stringify(fields)}`);
  }

  ending(turn: string) {
    const isEnding = ({ type, id, state }: any) =>
      type === 'turn' && id === turn && !['queued', 'running'].includes(state);
    return until(() => this.events.find(isEnding), `the turn ${turn} to end`);
  }

  record() {
    return this.request('session.get');
  }

  /** The chat as `role: text` lines, with `progress` as a role. */
  async lines(): Promise<string[]> {
    return (await this.request('message.list', { limit: 1000 })).messages.map(lineOf);
  }
}

export const lineOf = ({ role, progress, text }: any) => `${progress ? 'progress' : role}: ${text}`;
