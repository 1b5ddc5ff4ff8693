// What a transcript's last records say of it.
import fs from 'node:fs';
import type { Vendor } from '../protocol/sessions.js';
import { isCompressed, type TranscriptFile, withFile } from './file.js';
import { timeOf } from './format.js';
import { FORMATS } from './formats.js';
import { entriesBefore } from './records.js';

interface Located {
  path: string;
  vendor: Vendor;
}

const TIME_REACH = 4 * 1024 * 1024;
const MODEL_REACH = 32 * 1024 * 1024;
/** The end of a compressed file is reached only by unpacking all of it, which must not hold up the daemon. */
const MAX_COMPRESSED_BYTES = 256 * 1024;

/** The time of the last record that has one. */
export function readLastTime({ path }: Located): number | undefined {
  return readTail(path, (file) => {
    for (const { record } of entriesBefore(file, file.size, file.size - TIME_REACH)) {
      const time = timeOf(record);
      if (time !== undefined) return time;
    }
    return undefined;
  });
}

/** The model that the root agent last used, as the vendor names it. */
export function readModel({ path, vendor }: Located): string | undefined {
  return readTail(path, (file) => {
    for (const { record } of entriesBefore(file, file.size, file.size - MODEL_REACH, '"model"')) {
      const model = FORMATS[vendor].model(record);
      if (model) return model;
    }
    return undefined;
  });
}

/** The folder that a conversation has moved to since it began in `first`, if it has. */
export function readMove({ path, vendor }: Located, first: string): string | undefined {
  const { movedTo } = FORMATS[vendor];
  return movedTo && readTail(path, (file) => movedTo(file, first));
}

/** Undefined for a file that is gone or cannot be read. */
function readTail<Result>(path: string, read: (file: TranscriptFile) => Result): Result | undefined {
  try {
    if (isCompressed(path) && fs.statSync(path).size > MAX_COMPRESSED_BYTES) return undefined;
    return withFile(path, Infinity, read);
  } catch {
    return undefined;
  }
}
