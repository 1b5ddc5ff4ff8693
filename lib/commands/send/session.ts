import type { Client } from '../../client/connect.js';
import { hasCode, OctError } from '../../protocol/errors.js';
import type { Session, SessionSettings } from '../../protocol/sessions.js';
import { namedSession, pickSession } from '../shell/daemon.js';
import { tell } from '../shell/output.js';

interface Choice {
  session?: string;
  new?: boolean;
  create?: boolean;
  settings: SessionSettings;
}

export async function findOrCreateSession(client: Client, choice: Choice): Promise<string> {
  const { session: ref, settings } = choice;
  if (choice.create && ref === undefined) throw new OctError('invalid', '--create needs a name; give it with -s.');
  const create = async (more: SessionSettings & { reuse?: boolean }): Promise<string> => {
    const { id, engine } = await client.channel.request('session.create', { ...settings, ...more, env: client.env });
    tell(`Made the ${engine} session ${id}.`);
    return id;
  };
  if (choice.new) return create({ name: settings.name ?? ref });

  const mayCreate = choice.create || namedSession(client, ref) === undefined;
  try {
    const picked = await pickSession(client, ref, { writable: true });
    if (!choice.create && Object.values(settings).every((value) => value === undefined)) return picked;
    const session = await client.channel.request('session.get', { session: picked });
    refuseOtherSettings(session, settings);
    return session.id;
  } catch (error) {
    if (!mayCreate || !hasCode(error, 'not_found')) throw error;
    return create(choice.create ? { name: ref, reuse: true } : {});
  }
}

/** Running with other permissions or another model than the command line says would be a silent fault. */
function refuseOtherSettings(session: Session, settings: SessionSettings): void {
  for (const [key, wanted] of Object.entries(settings) as [keyof SessionSettings, string | string[] | undefined][]) {
    if (wanted === undefined || String(wanted) === String(session[key] ?? '')) continue;
    const option = key === 'secrets' ? 'secret' : key;
    throw new OctError(
      'invalid',
      `The session ${session.id} has another --${option}; add --new, or change it with "oct-session set".`,
    );
  }
}
