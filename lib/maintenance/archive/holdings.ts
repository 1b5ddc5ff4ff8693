import path from 'node:path';
import { readConfig, type Config } from '../../config/config.js';
import { octPaths, vendorHomes } from '../../config/paths.js';
import { VENDORS, type Vendor } from '../../protocol/sessions.js';
import { readHomes } from '../../store/homes.js';
import { listHome, type Home, type Transcript } from '../../transcripts/catalog.js';
import { looseHelpers } from '../../transcripts/lineage.js';

/** The archive holds a home for each vendor, laid out as the vendor's own, so whatever reads one reads the other. */
export function archiveHome(vendor: Vendor, env: NodeJS.ProcessEnv): Home {
  return { vendor, path: path.join(octPaths(env).archive, vendor) };
}

/** A faulty config.json is no reason to let transcripts expire; "oct doctor" and every other command name the fault. */
export function usableConfig(env: NodeJS.ProcessEnv): Config {
  try {
    return readConfig(octPaths(env).config);
  } catch {
    return { engines: Object.fromEntries(VENDORS.map((protocol) => [protocol, { protocol }])) };
  }
}

/** The vendors' homes, any that config.json gives to an engine, and any that oct has used: cron may not name those. */
export async function liveHomes(env: NodeJS.ProcessEnv): Promise<Home[]> {
  const { database, sample } = octPaths(env);
  const used = (await readHomes(database)).filter((home) => home.path !== sample);
  const engines = Object.values(usableConfig(env).engines);
  return VENDORS.flatMap((vendor) => {
    const own = engines.filter(({ protocol }) => protocol === vendor).map((engine) => ({ ...env, ...engine.env }));
    const folders = new Set([
      ...[env, ...own].map((variables) => vendorHomes(variables)[vendor]),
      ...used.filter((home) => home.vendor === vendor).map((home) => home.path),
    ]);
    return [...folders].map((folder) => ({ vendor, path: folder }));
  });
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
