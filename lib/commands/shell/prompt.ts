import { createInterface } from 'node:readline';
import { Writable, type Readable } from 'node:stream';
import { OctError } from '../../protocol/errors.js';

interface PromptOptions {
  input?: Readable;
  output?: Writable;
  signal?: AbortSignal;
}

/** Reads a line from a terminal. Resolves to undefined if the input ends or `signal` aborts. Ctrl+C raises SIGINT. */
export function promptLine(
  question: string,
  { input = process.stdin, output = process.stderr, signal }: PromptOptions = {},
): Promise<string | undefined> {
  const lines = createInterface({ input, output, terminal: true, historySize: 0, signal });
  return new Promise((resolve) => {
    lines.on('close', () => resolve(undefined));
    lines.on('SIGINT', () => process.kill(process.pid, 'SIGINT'));
    lines.question(question, (answer) => {
      resolve(answer);
      lines.close();
    });
  });
}

export async function promptHidden(question: string): Promise<string> {
  const answer = promptLine('', { output: new Writable({ write: (_chunk, _encoding, done) => done() }) });
  // The question is printed after readline has turned the echo off, so that nothing typed is shown.
  process.stderr.write(question);
  const value = await answer;
  process.stderr.write('\n');
  if (value === undefined) throw new OctError('cancelled', 'Nothing was entered.');
  // readline replaces any byte that is not UTF-8 with this character.
  if (value.includes('\ufffd'))
    throw new OctError('invalid', 'What was typed is not valid UTF-8; set the terminal to UTF-8.');
  return value;
}
