import path from 'node:path';
import { userHome } from '../../config/paths.js';
import { editLoader, readLoader } from '../../maintenance/setup/plugin-loader.js';
import type { VendorSetup } from '../setup.js';

export const opencodeSetup: VendorSetup = {
  edit: (env, install) => [editLoader(loaderPath(env), 'opencode', env, install)],
  isSetUp: () => readLoader(loaderPath(process.env)).table(['plugin']) !== undefined,
  hooksAreOff: () => /^(1|true)$/i.test(process.env.OPENCODE_PURE ?? ''),
};

/** OpenCode's settings are not in the home folder that holds its conversations. */
function loaderPath(env: NodeJS.ProcessEnv): string {
  return path.resolve(env.XDG_CONFIG_HOME || path.join(userHome(env), '.config'), 'opencode/plugins/oct.js');
}
