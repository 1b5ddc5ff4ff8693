// The program that a guard runs once its daemon is gone.
import { endFamily, type Family } from './family.js';

void endFamily(JSON.parse(String(process.argv[2])) as Family);
