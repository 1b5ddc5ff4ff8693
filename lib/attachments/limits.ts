import { checkCount, checkSize } from '../protocol/attachments.js';

/** A file that has been read for upload and is not stored yet. */
export interface NamedFile {
  name: string;
  bytes: Uint8Array;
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
