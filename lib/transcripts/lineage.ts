// This file is deleted once its callers use the catalog.
import type { Home, Transcript } from './catalog.js';
import { catalog } from './conversations.js';
import type { TranscriptListing, TranscriptPart } from './listing.js';
import { runAtOnce } from './pace.js';

export const ancestorsOf = (transcript: Transcript, homes: Home[]): TranscriptPart[] =>
  runAtOnce(catalog.listInSteps(homes) as Generator<undefined, TranscriptListing>).ancestorsOf(transcript);
