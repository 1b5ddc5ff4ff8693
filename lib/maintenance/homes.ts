import { readConfig, type Config } from '../config/config.js';
import { octPaths, realFolder, vendorHomes } from '../config/paths.js';
import { VENDORS } from '../protocol/sessions.js';
import { readHomes } from '../store/homes.js';
import type { Home } from '../transcripts/catalog.js';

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
    const folders = [
      ...[env, ...own].map((variables) => vendorHomes(variables)[vendor]),
      ...used.filter((home) => home.vendor === vendor).map((home) => home.path),
    ];
    const real = folders.map(realFolder);
    return folders.filter((_, at) => real.indexOf(real[at]!) === at).map((folder) => ({ vendor, path: folder }));
  });
}
