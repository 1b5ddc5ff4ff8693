// The program that a guard runs once its daemon is gone.
import { endTree, type ProcessTree } from './process-tree.js';

void endTree(JSON.parse(String(process.argv[2])) as ProcessTree);
