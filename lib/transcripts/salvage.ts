import { isObject, type Json, parseJson } from '../protocol/json.js';

/** A torn record leaves a few objects open. Past this many the line is no transcript's. */
const MAX_FALSE_STARTS = 64;
const FILLER = /^[\s\0]*$/;

interface Salvaged {
  records: Json[];
  /** Some of the line was no whole record. */
  torn: boolean;
}

/** The whole records of a line that is not one JSON value: a writer died, or two wrote at once. */
export function salvage(line: string): Salvaged {
  const records: Json[] = [];
  // Inside a JSON string the quote would be escaped.
  const opening = /\{\s*"\w/g;
  let [taken, falseStarts, torn] = [0, 0, false];
  for (let found; falseStarts < MAX_FALSE_STARTS && (found = opening.exec(line));) {
    const end = objectEnd(line, found.index);
    const value = end === undefined ? undefined : parseJson(line.slice(found.index, end));
    if (end === undefined || !isObject(value)) {
      falseStarts++;
      continue;
    }
    opening.lastIndex = end;
    const inStep = FILLER.test(line.slice(taken, found.index));
    if (!inStep && !standsAlone(value, line[found.index - 1] === ':')) continue;
    records.push(value);
    torn ||= !inStep;
    taken = end;
  }
  return { records, torn: torn || !FILLER.test(line.slice(taken)) };
}

/** Tells a record from an object inside the torn one. */
function standsAlone(value: Json, afterColon: boolean): boolean {
  if ('payload' in value || 'parentUuid' in value || 'sessionId' in value) return 'type' in value;
  return !afterColon && ('timestamp' in value || 'uuid' in value || 'call_id' in value || 'role' in value);
}

function objectEnd(line: string, start: number): number | undefined {
  let [depth, inString] = [0, false];
  for (let at = start; at < line.length; at++) {
    const character = line[at];
    if (character === '\\') at++;
    else if (character === '"') inString = !inString;
    else if (inString) continue;
    else if (character === '{') depth++;
    else if (character === '}' && --depth === 0) return at + 1;
  }
  return undefined;
}
