import { OctError } from './errors.js';
import { LIMITS } from './limits.js';
import type { Attachment } from './sessions.js';

/** The line that is added to a message's text for each attachment. */
export function referenceTo({ path }: Attachment): string {
  return `Attached file: ${path}`;
}

export function checkCount(count: number): void {
  if (count <= LIMITS.attachments) return;
  throw new OctError('too_large', `A message takes at most ${LIMITS.attachments} attachments; send fewer at once.`);
}

export function checkSize(name: string, size: number): void {
  if (size <= LIMITS.attachmentBytes) return;
  const limit = `${LIMITS.attachmentBytes / 2 ** 20} MiB`;
  throw new OctError('too_large', `"${name}" is over the limit of ${limit} a file; attach a smaller one.`);
}
