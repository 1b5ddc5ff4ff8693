// Everything that is indexed, matched, ranked or shown is scrubbed first, so that no answer depends on a secret.
import { matchable } from '../protocol/terms.js';
import type { Scrubber } from '../secrets/scrubber.js';
import type { Call, Passage } from '../transcripts/passage.js';

const CALL_START_CHARACTERS = 300;
const COMMAND_CHARACTERS = 4000;

/** A passage as it may be shown. */
export interface Scrubbed {
  text: string;
  /** The same text, ready for `findTerm`. */
  folded: string;
  /** The start of the call that an output answers. */
  call?: string;
  tool?: string;
  failed?: boolean;
}

export function scrubPassage(passage: Passage, scrubber: Scrubber): Scrubbed {
  const text = scrubbedText(passage, scrubber);
  const call = answeredCall(passage);
  return {
    text,
    folded: matchable(text),
    call: call && scrubbedStart(call.text, CALL_START_CHARACTERS, scrubber),
    tool: passage.call && scrubber.scrub(passage.call.tool),
    failed: passage.failed,
  };
}

/** A lone surrogate is shown as U+FFFD, so a search for that character must find it. */
export function scrubbedText({ text }: Passage, scrubber: Scrubber): string {
  return scrubber.scrub(text).toWellFormed();
}

export function answeredCall({ kind, call }: Passage): Call | undefined {
  return kind === 'tool_output' ? call : undefined;
}

/** The part of a call by which its output can be found. A long command often ends with the program that matters. */
export function searchableCall(call: Call, scrubber: Scrubber): string {
  return scrubbedStart(call.text, call.kind === 'command' ? COMMAND_CHARACTERS : CALL_START_CHARACTERS, scrubber);
}

/** It scrubs before it cuts, since half a secret is no longer recognised. */
function scrubbedStart(text: string, length: number, scrubber: Scrubber): string {
  const whole = scrubber.scrub(text);
  return whole.length > length ? `${whole.slice(0, length).replace(/[\ud800-\udbff]$/, '')}…` : whole;
}
