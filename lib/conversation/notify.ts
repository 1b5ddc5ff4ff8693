import path from 'node:path';
import { linkBase } from '../config/config.js';
import { isFinal, type Saved } from '../protocol/events.js';
import { scrubEvent } from '../secrets/scrub-event.js';
import { inheritedEnvironment } from './launch/environment.js';
import type { Services, SettingsServices } from './services.js';

const DEADLINE_MS = 30_000;

export function isNotable(event: Saved): boolean {
  if (event.type === 'approval') return event.state === 'pending';
  return event.type === 'turn' && isFinal(event.state) && event.into === undefined;
}

/** Runs the `notify` command from config.json, if there is one. `url` is the daemon's HTTP address. */
export async function notify(
  services: SettingsServices & Pick<Services, 'store'>,
  event: Saved,
  url: string,
): Promise<void> {
  const { store, vault, paths } = services;
  const [command, ...args] = services.config().notify ?? [];
  if (command === undefined) return;

  const answer =
    event.type === 'turn' && event.answer ? await store.events.message(event.session, event.answer) : undefined;
  const session = store.journal.sessions.get(event.session)?.record;
  const notification = {
    ...scrubEvent(vault.scrubber, event),
    name: session?.name ? vault.scrubber.scrub(session.name) : null,
    text: answer && vault.scrubber.scrub(answer.text),
    link: `${linkBase(services.config(), url)}/#session=${event.session}`,
  };
  // The session's PATH is added, because cron may have started the daemon with a minimal one.
  const PATH = [process.env.PATH, session?.installations[session.engine]?.path].filter(Boolean).join(path.delimiter);
  const { execa } = await import('execa');
  await execa(command.includes('/') ? path.resolve(paths.home, command) : command, args, {
    input: `${JSON.stringify(notification)}\n`,
    cwd: paths.home,
    env: { ...inheritedEnvironment(vault), PATH },
    extendEnv: false,
    stdout: 'ignore',
    timeout: DEADLINE_MS,
  });
}
