import { OctError } from '../protocol/errors.js';
import { type Vendor, VENDORS } from '../protocol/sessions.js';
import { TRANSCRIPTS } from '../vendors/transcripts.js';
import { TranscriptFile, withFile } from './file.js';
import { firstRecords, HEADER_BYTES } from './header.js';

export interface TranscriptLocation {
  path: string;
  vendor: Vendor;
}

export function openTranscript({ path, vendor }: TranscriptLocation): Generator<undefined, TranscriptFile> {
  return TranscriptFile.open(path, { parseLongLine: TRANSCRIPTS[vendor].format.parseLongLine });
}

export function withTranscript<Result>(
  { path, vendor }: TranscriptLocation,
  use: (file: TranscriptFile) => Result,
  bytesNeeded?: number,
): Result {
  return withFile(path, use, { bytesNeeded, parseLongLine: TRANSCRIPTS[vendor].format.parseLongLine });
}

/** Recognises a file's vendor by its first records. An empty file reads the same in every format. */
export function vendorOfFile(path: string): Vendor {
  const recognise = (file: TranscriptFile): Vendor => {
    if (file.size === 0) return VENDORS[0];
    let cause = 'has no JSON record on a line; give a transcript as its vendor wrote it';
    for (const { record } of firstRecords(file)) {
      const vendor = VENDORS.find((each) => TRANSCRIPTS[each].format.recognises(record));
      if (vendor) return vendor;
      cause = `is in a format that oct does not know; give a transcript of ${VENDORS.join(' or ')}`;
    }
    throw new OctError('invalid', `${path} ${cause}.`);
  };
  return withFile(path, recognise, { bytesNeeded: HEADER_BYTES });
}
