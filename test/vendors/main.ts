// `npm run test:vendors [FILE...]`: the tests against the real vendor CLIs, cut off from the network and the user's home.
import { runIsolated } from '../support/isolated.js';
import { installVendors } from './install.js';

installVendors();
runIsolated('test/vendors');
