import type { Attachment } from '../protocol/sessions.js';
import { REDACTED } from '../protocol/terms.js';
import type { Scrubber } from '../secrets/scrubber.js';

interface Uploads {
  find(session: string, path: string): Promise<Attachment | undefined>;
  list(session: string): Promise<Attachment[]>;
}

/** Finds a session's upload by the path that a client was shown. A secret in that path may have been masked. */
export async function findUpload(
  uploads: Uploads,
  scrubber: Scrubber,
  session: string,
  path: string,
): Promise<Attachment | undefined> {
  const exact = await uploads.find(session, path);
  if (exact) return exact;
  if (!path.includes(REDACTED)) return undefined;
  return (await uploads.list(session)).find((upload) => scrubber.scrub(upload.path) === path);
}
