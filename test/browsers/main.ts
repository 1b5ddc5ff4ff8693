// `npm run test:browsers`: the web chat in Firefox and WebKit, cut off from the network and the user's home.
import { runIsolated } from '../support/isolated.js';

runIsolated('test/browsers');
