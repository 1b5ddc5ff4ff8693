// The guard shell of child.ts runs this program after the daemon has died, to end the engine's processes.
import { endTree, type ProcessTree } from './process-tree.js';

void endTree(JSON.parse(String(process.argv[2])) as ProcessTree);
