import { vendorOf } from '../../config/config.js';
import { realFolder } from '../../config/paths.js';
import { OctError } from '../../protocol/errors.js';
import type { Environment, SessionSettings, VendorConversation } from '../../protocol/sessions.js';
import type { SessionRecord } from '../../store/session-record.js';
import { readModel } from '../../transcripts/tail.js';
import { readTitle } from '../../transcripts/title.js';
import { conversationAdopted } from '../context/saved-conversation.js';
import { engineConfig } from '../launch/installation.js';
import { titleOf } from '../turns/message.js';
import type { SettingsServices } from '../services.js';
import { newSession } from '../settings.js';

/** A session that carries on a terminal's conversation. Its messages come in when its transcript is first read. */
export function adoptedSession(
  services: SettingsServices,
  conversation: VendorConversation,
  settings: SessionSettings,
  env: Environment | undefined,
): SessionRecord {
  const { id, engine: vendor, home } = conversation;
  const { engine = vendor } = settings;
  if (vendorOf(engineConfig(services.config(), engine)) !== vendor) {
    throw new OctError(
      'invalid',
      `${engine} cannot carry on a ${vendor} conversation; adopt it, then change the engine.`,
    );
  }
  if (home.startsWith(services.paths.archive)) {
    throw new OctError('conflict', `${id} is only in the archive; bring it back with "oct-archive restore ${id}".`);
  }
  // The workspace may be gone: the conversation can still be read, and a turn says what is missing.
  const record = newSession(services, { ...settings, engine, cwd: settings.cwd ?? '/' }, env);
  const installation = record.installations[engine]!;
  const named = installation.home?.path === home && installation.home.named;
  // Nobody is signed in where the sample lies, so it is carried on in the user's own home, from its history.
  const engineHome = home === services.paths.sample ? installation.home : { vendor, path: home, named };
  const ref = { id, vendor, home };
  const transcript = { ...ref, path: conversation.path };
  return {
    ...record,
    cwd: settings.cwd === undefined ? realFolder(conversation.cwd) : record.cwd,
    title: titleOf(services.vault.scrubber.scrub(readTitle(transcript))) || null,
    runningModel: readModel(transcript) ?? null,
    installations: { [engine]: { ...installation, home: engineHome } },
    ...conversationAdopted(engine, ref),
  };
}

/** A session keeps a conversation that it has cleared or lost, for recall, and does not carry it on. */
export function refuseLeftBehind({ id, used, conversations }: SessionRecord, reference: string): void {
  const isNamed = (conversation: { id: string }): boolean => conversation.id.startsWith(reference);
  if (!used.some(isNamed) || Object.values(conversations).some(isNamed)) return;
  throw new OctError(
    'conflict',
    `The session ${id} has gone on without ${reference}, and keeps it for recall; "oct-session rm ${id}" frees it.`,
  );
}
