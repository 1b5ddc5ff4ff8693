import path from 'node:path';
import { linkBase } from '../config/config.js';
import { isFinal, type Saved } from '../protocol/events.js';
import { scrubEvent } from '../secrets/scrub-event.js';
import { inheritedEnvironment } from './environment.js';
import type { Services } from './services.js';

const DEADLINE_MS = 30_000;

export function isNotable(event: Saved): boolean {
  if (event.type === 'approval') return event.state === 'pending';
  return event.type === 'turn' && isFinal(event.state) && event.into === undefined;
}

/** Runs the user's `notify` command, if there is one. `url` is where the daemon listens. */
export async function notify(services: Services, event: Saved, url: string): Promise<void> {
  const { store, vault, paths } = services;
  const [command, ...args] = services.config().notify ?? [];
  if (command === undefined) return;

  const answer =
    event.type === 'turn' && event.answer ? await store.events.message(event.session, event.answer) : undefined;
  const notification = {
    ...scrubEvent(vault.scrubber, event),
    name: store.journal.sessions.get(event.session)?.record.name ?? null,
    text: answer && vault.scrubber.scrub(answer.text),
    link: `${linkBase(services.config(), url)}/#session=${event.session}`,
  };
  const { execa } = await import('execa');
  await execa(command.includes('/') ? path.resolve(paths.home, command) : command, args, {
    input: `${JSON.stringify(notification)}\n`,
    cwd: paths.home,
    env: inheritedEnvironment(vault),
    extendEnv: false,
    stdout: 'ignore',
    timeout: DEADLINE_MS,
  });
}
