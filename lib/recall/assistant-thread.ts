// Builds the segments that it is ordered to, and ends when its port is closed.
import { workerData } from 'node:worker_threads';
import { withFile } from '../transcripts/file.js';
import { fallBackOn } from '../transcripts/side-files.js';
import type { Delivery, Order } from './index/builder.js';
import { buildSegment, SEGMENT_BYTES } from './index/segment.js';
import { Skims } from './index/skims.js';
import type { AssistantSetup } from './job.js';

const { port, archive } = workerData as AssistantSetup;
fallBackOn(archive);
const skims = new Skims(2 * SEGMENT_BYTES);

port.on('message', ({ id, path, vendor, ...range }: Order) => {
  skims.clear();
  const built = withFile(path, Infinity, (file) => buildSegment(file, vendor, range, skims));
  const skimBytes = skims.copy();
  port.postMessage({ id, built, skimBytes } satisfies Delivery, [skimBytes.buffer]);
});
