import path from 'node:path';
import { octPaths } from '../../config/paths.js';
import { type Vendor } from '../../protocol/sessions.js';
import { homeInArchive, listHome, type Home, type Transcript } from '../../transcripts/catalog.js';
import { looseHelpers } from '../../transcripts/lineage.js';

export function archiveHome(vendor: Vendor, env: NodeJS.ProcessEnv): Home {
  return homeInArchive(octPaths(env).archive, vendor);
}

/** Every transcript of a home, by the id of the conversation that it is of, or that its helper worked for. */
export function transcriptsByConversation(home: Home): Map<string, Transcript[]> {
  const roots = new Map([...looseHelpers([home])].flatMap(([root, helpers]) => helpers.map(({ id }) => [id, root])));
  const conversations = new Map<string, Transcript[]>();
  for (const transcript of [...listHome(home)].flat()) {
    const id = roots.get(transcript.id) ?? transcript.id;
    conversations.set(id, [...(conversations.get(id) ?? []), transcript]);
  }
  return conversations;
}

/** Where the archive keeps a file. Codex moves and compresses a rollout, which is still the same one. */
export function placeInArchive(file: string, from: Home, env: NodeJS.ProcessEnv): string {
  const { path: archive } = archiveHome(from.vendor, env);
  const name = path.relative(from.path, file);
  if (from.vendor === 'claude') return path.join(archive, name);
  const day = /^rollout-(\d{4})-(\d\d)-(\d\d)/.exec(path.basename(name))?.slice(1) ?? [];
  return path.join(archive, 'sessions', ...day, path.basename(name, '.zst'));
}
