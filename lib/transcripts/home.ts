import path from 'node:path';
import type { Vendor } from '../protocol/sessions.js';

/** A folder in which a vendor keeps its settings and transcripts. */
export interface Home {
  vendor: Vendor;
  path: string;
  isArchive?: true;
}

/** The archive has a folder for each vendor that is laid out like the vendor's home, so the same code reads both. */
export function homeInArchive(archive: string, vendor: Vendor): Home {
  return { vendor, path: path.join(archive, vendor), isArchive: true };
}
