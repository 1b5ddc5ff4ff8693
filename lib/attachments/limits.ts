import { OctError } from '../protocol/errors.js';
import { LIMITS } from '../protocol/limits.js';

/** A file on its way to being an attachment. */
export interface NamedFile {
  name: string;
  bytes: Uint8Array;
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

export function checkLimits(files: NamedFile[]): void {
  checkCount(files.length);
  for (const { name, bytes } of files) checkSize(name, bytes.length);
}

/** Stops reading at the limit, so that an endless source is refused as quickly as a large one. */
export async function readStream(name: string, source: AsyncIterable<Buffer>): Promise<NamedFile> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of source) {
    checkSize(name, (size += chunk.length));
    chunks.push(chunk);
  }
  return { name, bytes: Buffer.concat(chunks, size) };
}
