import { asNumber, asString, type Json } from '../../../protocol/json.js';
import { headOf, type Transcript } from '../../../transcripts/catalog.js';
import { textOf } from '../../../transcripts/content.js';
import { type TranscriptFile, withFile } from '../../../transcripts/file.js';
import { type Head, timeOf } from '../../../transcripts/format.js';
import { selectTranscripts } from '../../../transcripts/lineage.js';
import { entriesAfter } from '../../../transcripts/records.js';
import { eventOf, itemOf } from './items.js';

/** Ids of this kind sort by the time at which they were made. */
const TIME_ORDERED_ID = /^[\da-f]{8}-[\da-f]{4}-7/;
/** A copy is written in one burst. */
const PAUSE_MS = 1000;

/** By path, the copies whose ends have been found. */
const copies = new Map<string, { bytes: number; parent: string | undefined }>();

/** How much of a fork's or a helper's rollout is a copy of its parent's. The copy has new times, and often no ids. */
export function copiedBytes(transcript: Transcript): number {
  const head = headOf(transcript);
  const known = copies.get(transcript.path);
  if (!head || known) return known?.bytes ?? 0;
  return withFile(transcript.path, Infinity, (file) => {
    let previous = Infinity;
    let told = false;
    for (const { record, start } of entriesAfter(file, 0)) {
      const own = isOwn(record, transcript.id, head);
      told ||= own !== undefined;
      if (!told && !sameness(record)) continue;
      const parent = told ? undefined : parentOf(transcript, head);
      if (parent) return withFile(parent.path, Infinity, (original) => sharedBytes(transcript, file, original));
      const time = timeOf(record) ?? previous;
      if (own ?? time - previous > PAUSE_MS) return endsAt(transcript, start);
      previous = time;
    }
    return file.size;
  });
}

/** For a file that was rewritten. What its forks share with it may have changed too. */
export function forgetCopies({ path, name }: Transcript): void {
  copies.delete(path);
  for (const [fork, { parent }] of copies) if (parent === name) copies.delete(fork);
}

function endsAt(transcript: Transcript, bytes: number): number {
  copies.set(transcript.path, { bytes, parent: headOf(transcript)?.forkOf });
  return bytes;
}

function parentOf({ vendor, home }: Transcript, { forkOf }: Head): Transcript | undefined {
  return selectTranscripts([{ vendor, path: home }], ({ name }) => name === forkOf)[0];
}

/** In a rollout whose records do not tell, the copy ends with the first item that is not the parent's next. */
function sharedBytes(transcript: Transcript, file: TranscriptFile, parent: TranscriptFile): number {
  const originals = itemsOf(parent);
  for (const { item, start } of itemsOf(file)) {
    if (item !== originals.next().value?.item) return endsAt(transcript, start);
  }
  return file.size;
}

function* itemsOf(file: TranscriptFile): Generator<{ item: string; start: number }, undefined> {
  for (const { record, start } of entriesAfter(file, 0)) {
    const item = sameness(record);
    if (item) yield { item, start };
  }
}

/** What an item and its copy have in common. Empty for any other record. */
function sameness(record: Json): string {
  const { type, call_id: call, content } = record.type === 'compacted' ? record : itemOf(record);
  return type ? `${asString(type)} ${asString(call)} ${textOf(content)}` : '';
}

/** Undefined if the record does not tell. */
function isOwn(record: Json, thread: string, { firstOwnOrdinal }: Head): boolean | undefined {
  if (firstOwnOrdinal !== undefined) return (asNumber(record.ordinal) ?? Infinity) >= firstOwnOrdinal;
  const turn = asString(eventOf(record).turn_id);
  return TIME_ORDERED_ID.test(turn) && TIME_ORDERED_ID.test(thread) ? turn > thread : undefined;
}
