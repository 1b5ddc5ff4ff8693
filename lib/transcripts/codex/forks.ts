import { headOf, type Transcript } from '../catalog.js';
import { withFile } from '../file.js';
import { type Head, timeOf } from '../format.js';
import { asNumber, asString, type Json } from '../json.js';
import { entriesAfter } from '../records.js';
import { eventOf } from './items.js';

/** Ids of this kind sort by the time at which they were made. */
const TIME_ORDERED_ID = /^[\da-f]{8}-[\da-f]{4}-7/;
/** A copy is written in one burst. */
const PAUSE_MS = 1000;

/** How much of a fork's or a helper's rollout is a copy of its parent's. The copy has new times, and often no ids. */
export function copiedBytes(transcript: Transcript): number {
  const head = headOf(transcript);
  if (!head || transcript.copied !== undefined) return transcript.copied ?? 0;
  return withFile(transcript.path, Infinity, (file) => {
    let previous = Infinity;
    for (const { record, start } of entriesAfter(file, 0)) {
      const time = timeOf(record) ?? previous;
      if (isOwn(record, transcript.id, head) ?? time - previous > PAUSE_MS) return (transcript.copied = start);
      previous = time;
    }
    return file.size;
  });
}

/** Undefined if the record does not tell. */
function isOwn(record: Json, thread: string, { firstOwnOrdinal }: Head): boolean | undefined {
  if (firstOwnOrdinal !== undefined) return (asNumber(record.ordinal) ?? Infinity) >= firstOwnOrdinal;
  const turn = asString(eventOf(record).turn_id);
  return TIME_ORDERED_ID.test(turn) && TIME_ORDERED_ID.test(thread) ? turn > thread : undefined;
}
