import path from 'node:path';
import { vendorHome } from '../../config/paths.js';
import { editLoader, readLoader } from '../../maintenance/setup/plugin-loader.js';
import type { VendorSetup } from '../setup.js';

const LOADER = 'extensions/oct.ts';

export const piSetup: VendorSetup = {
  edit: (env, install) => [editLoader(path.join(vendorHome('pi', env), LOADER), 'pi', env, install)],
  isSetUp: (home) => readLoader(path.join(home, LOADER)).table(['plugin']) !== undefined,
  hooksAreOff: () => false,
};
