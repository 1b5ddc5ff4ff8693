import { OctError } from '../protocol/errors.js';
import { type Vendor, VENDORS } from '../protocol/sessions.js';
import { claude } from '../vendors/claude/transcript/format.js';
import { codex } from '../vendors/codex/transcript/format.js';
import { withFile } from './file.js';
import type { Format } from './format.js';
import { HEAD_BYTES, openingEntries } from './head.js';

export const FORMATS: Record<Vendor, Format> = { claude, codex };

/** Whose transcript a file of any name is. An empty one holds nothing in any format. */
export function vendorOfFile(path: string): Vendor {
  return withFile(path, HEAD_BYTES, (file) => {
    if (file.size === 0) return 'claude';
    let cause = 'has no JSON record on a line; give a transcript as its vendor wrote it';
    for (const { record } of openingEntries(file)) {
      const vendor = VENDORS.find((each) => FORMATS[each].recognises(record));
      if (vendor) return vendor;
      cause = `is in a format that oct does not know; give a transcript of ${VENDORS.join(' or ')}`;
    }
    throw new OctError('invalid', `${path} ${cause}.`);
  });
}
