import { pipeline } from 'node:stream';
import { stringify } from 'ndjson';
import { messageOf } from '../../protocol/errors.js';
import { asObject, parseJson } from '../../protocol/json.js';
import { splitLines } from '../../runtime/split-lines.js';
import type { Emit, EngineEvent, EngineProcess, Launch, Outcome } from '../engine.js';
import { startChild } from '../process/child.js';
import { expectStart, failure, type OpenDialogue } from './dialogue.js';
import { Turns } from './turns.js';

const LEAVE_MS = 1000;
/** A record that holds an image is megabytes long. */
const RECORD_BYTES = 128 * 2 ** 20;

/** Runs a vendor's CLI, and carries a dialogue's records to and from it as NDJSON. */
export function startVendor(open: OpenDialogue, launch: Launch, args: string[], emit: Emit): EngineProcess {
  const child = startChild(launch, args, emit);
  const outgoing = stringify();
  outgoing.pipe(child.stdin);
  let mute: NodeJS.Timeout | undefined;
  let leaving: NodeJS.Timeout | undefined;
  let verdict: Outcome | undefined;

  // An idle vendor leaves by itself when its input ends, with its transcript written.
  function abandon(outcome: Outcome): void {
    if (verdict) return;
    verdict = outcome;
    outgoing.end();
    leaving = setTimeout(() => child.kill(), turns.busy ? 0 : LEAVE_MS).unref();
  }

  function expectRecord(seconds: number, otherwise: Outcome): void {
    clearTimeout(mute);
    mute = setTimeout(() => abandon(otherwise), seconds * 1000);
  }

  function write(record: object): void {
    if (!verdict) outgoing.write(record);
  }

  function relay(event: EngineEvent): void {
    if (event.type === 'turn_started') child.beginTurn();
    // A stop is followed by the end of the process, which takes along what the stopped turn started.
    if (event.type === 'turn_ended' && event.outcome.state !== 'stopped') child.finishTurn();
    emit(event);
  }

  const turns = new Turns(open, launch.permissions, { write, emit: relay, abandon, expectRecord });
  expectStart({ expectRecord }, launch);
  const unreadable = (error: unknown): void =>
    abandon(failure(`The output of ${launch.executable} could not be read (${messageOf(error)}).`));
  const lines = splitLines(() => RECORD_BYTES).on('error', unreadable);
  lines.on('data', (line: string) => {
    clearTimeout(mute);
    try {
      if (!verdict) turns.receive(asObject(parseJson(line)));
    } catch (error) {
      unreadable(error);
    }
  });
  const read = new Promise((resolve) => pipeline(child.stdout, lines, resolve));

  const exited = Promise.all([child.ended, read]).then(([fault]) => {
    clearTimeout(mute);
    clearTimeout(leaving);
    turns.end((verdict ??= failure(fault ?? `${launch.executable} exited before it had finished.`)));
  });

  return {
    send(input) {
      child.beginTurn();
      queueMicrotask(() => turns.send(input));
    },
    steer: (input) => queueMicrotask(() => turns.steer(input)),
    compact: (focus) => queueMicrotask(() => turns.compact(focus)),
    answer: (approval, answer) => queueMicrotask(() => turns.answer(approval, answer)),
    interrupt: () => queueMicrotask(() => turns.interrupt()),
    close() {
      queueMicrotask(() => abandon({ state: 'stopped' }));
      return exited;
    },
  };
}
