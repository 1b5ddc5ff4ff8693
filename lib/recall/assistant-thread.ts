// Builds the segments that it is ordered to, and ends when its port is closed.
import { workerData, type MessagePort } from 'node:worker_threads';
import { withFile } from '../transcripts/file.js';
import type { Delivery, Order } from './index/builder.js';
import { buildSegment, SEGMENT_BYTES } from './index/segment.js';
import { Skims } from './index/skims.js';

const port = workerData as MessagePort;
const skims = new Skims(2 * SEGMENT_BYTES);

port.on('message', ({ id, path, vendor, ...range }: Order) => {
  skims.clear();
  const built = withFile(path, Infinity, (file) => buildSegment(file, vendor, range, skims));
  const skimBytes = skims.copy();
  port.postMessage({ id, built, skimBytes } satisfies Delivery, [skimBytes.buffer]);
});
