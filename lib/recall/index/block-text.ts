// The text of a block: for each passage, a mark with its source, its scrubbed text, and the call that it answers.
// It is only a guide to which blocks are worth parsing, so a passage that contains one of the marks does no harm.
import type { Scrubber } from '../../secrets/scrubber.js';
import { pathsOf } from '../../transcripts/effects.js';
import type { Passage } from '../../transcripts/passage.js';
import { type Source, sourceOf } from '../ranking/intent.js';
import { answeredCall, scrubbedText, searchableCall } from '../scrubbed.js';
import { encodeText } from './grams.js';

const PASSAGE_MARK = '\x01';
const CALL_MARK = '\x02';
const SOURCES: Source[] = ['other', 'typed', 'reply', 'reasoning', 'summary', 'command', 'run', 'edit', 'read'];

/** A passage in a block's text. Each character is one byte of `encodeText`. */
export interface IndexedPassage {
  source: Source;
  text: string;
  call: string;
}

/** A passage's part of its block's text. An output is also found by its call, and by the files that the call names. */
export function textsOf(passage: Passage, scrubber: Scrubber): string[] {
  const text = scrubbedText(passage, scrubber);
  const call = answeredCall(passage);
  const start = call && searchableCall(call, scrubber);
  const tool = passage.call?.tool;
  const source = sourceOf({ kind: passage.kind, text, tool, call: start, callKind: passage.call?.kind });
  const texts = [PASSAGE_MARK + SOURCES.indexOf(source), text];
  if (!start) return texts;
  if (!start.endsWith('…')) return [...texts, CALL_MARK + start];
  const whole = scrubber.scrub(call.text);
  const names = pathsOf(call).map((file) => file.slice(file.lastIndexOf('/') + 1));
  return [...texts, CALL_MARK + start, ...names.filter((name) => whole.includes(name))];
}

export function blockTextOf(passages: Passage[], scrubber: Scrubber): Buffer {
  return encodeText(passages.flatMap((passage) => textsOf(passage, scrubber)).join(''));
}

export function passagesIn(blockText: Buffer): IndexedPassage[] {
  const [, ...parts] = blockText.toString('latin1').split(PASSAGE_MARK);
  return parts.map((part) => {
    const [text = '', call = ''] = part.slice(1).split(CALL_MARK, 2);
    return { source: SOURCES[Number(part[0])] ?? 'other', text, call };
  });
}
