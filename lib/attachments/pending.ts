import { checkCount, checkSize } from '../protocol/attachments.js';
import { OctError } from '../protocol/errors.js';
import { LIMITS } from '../protocol/limits.js';
import type { NamedFile } from './limits.js';

/** Enough for one message to be sent while another's files are still on their way. */
const UPLOADS = 2 * LIMITS.attachments;
const GROWTH = 8;

interface Upload {
  /** One allocation, with room to spare: the system would not get back the memory of many small ones. */
  bytes: Buffer;
  size: number;
  /** Once a chunk is refused, the later ones must not add up to a file with a hole in it. */
  refusal?: unknown;
}

/** The files that one connection has begun to send. They are held in memory, and go with it. */
export class PendingUploads {
  readonly #uploads = new Map<string, Upload>();
  #overflowed = false;

  write(id: string, base64: string): void {
    const upload = this.#uploads.get(id) ?? this.#begin(id);
    if (upload.refusal) throw upload.refusal;
    try {
      const chunk = decode(base64);
      const size = upload.size + chunk.length;
      checkSize(id, size);
      if (size > upload.bytes.length) {
        const larger = Buffer.allocUnsafeSlow(Math.min(GROWTH * size, LIMITS.attachmentBytes));
        upload.bytes.copy(larger, 0, 0, upload.size);
        upload.bytes = larger;
      }
      upload.size += chunk.copy(upload.bytes, upload.size);
    } catch (error) {
      this.#uploads.set(id, { bytes: Buffer.alloc(0), size: 0, refusal: error });
      throw error;
    }
  }

  /** Forgets these uploads, whether or not they are whole. */
  take(files: { upload: string; name: string }[]): NamedFile[] {
    const taken = files.map(({ upload: id, name }) => ({ id, name, upload: this.#uploads.get(id) }));
    for (const { id } of taken) this.#uploads.delete(id);
    checkCount(taken.length);
    return taken.map(({ id, name, upload }) => {
      if (!upload) throw new OctError('invalid', `This connection holds no upload "${id}"; send the file again.`);
      if (upload.refusal) throw upload.refusal;
      return { name, bytes: upload.bytes.subarray(0, upload.size) };
    });
  }

  #begin(id: string): Upload {
    this.#overflowed ||= this.#uploads.size >= UPLOADS;
    if (this.#overflowed) {
      throw new OctError('too_large', `A connection may hold ${UPLOADS} uncommitted uploads; connect again.`);
    }
    const upload: Upload = { bytes: Buffer.alloc(0), size: 0 };
    this.#uploads.set(id, upload);
    return upload;
  }
}

/** Node skips what is not base64, which would store a damaged file without a word. */
function decode(base64: string): Buffer {
  const bytes = Buffer.from(base64, 'base64');
  if (bytes.toString('base64') === base64) return bytes;
  throw new OctError('invalid', 'A chunk is not padded base64; encode each chunk by itself.');
}
