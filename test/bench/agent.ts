import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { Scrubber } from '../../lib/secrets/scrubber.js';
import { ScrubStream } from '../../lib/secrets/stream.js';
import { claudeConversation } from '../agent/transcripts.js';
import { noise } from '../secrets/samples.js';
import { projectRoot, Sandbox } from '../support/sandbox.js';
import { race, report, reportStart, round, type BenchOptions } from './measure.js';

export async function run(options: BenchOptions) {
  const texts = options.transcripts ? stringsOf(options.transcripts) : ownSource();
  await scrubbing(texts, options);
  const box = new Sandbox();
  try {
    await starts(box, options);
  } finally {
    await box.close();
  }
}

function filesIn(folder: string, ending: string) {
  const names = fs.readdirSync(folder, { recursive: true, encoding: 'utf8' });
  return names.filter((name) => name.endsWith(ending)).map((name) => fs.readFileSync(path.join(folder, name), 'utf8'));
}

const ownSource = () => filesIn(path.join(projectRoot, 'lib'), '.ts');

/** Each distinct string that has a space in it, which leaves out ids and base64. */
function stringsOf(folder: string) {
  const strings = new Set<string>();
  for (const line of filesIn(folder, '.jsonl').flatMap((text) => text.split('\n'))) {
    try {
      JSON.parse(
        line,
        (_key, value) => (typeof value === 'string' && value.includes(' ') && strings.add(value), value),
      );
    } catch {
      // Real transcripts have torn lines.
    }
  }
  return [...strings];
}

async function scrubbing(texts: string[], { quick }: BenchOptions) {
  const characters = texts.reduce((sum, { length }) => sum + length, 0);
  const bare = new Scrubber([]);
  const loaded = new Scrubber(Array.from({ length: 20 }, (_, index) => noise(12 + 2 * index)));
  const deltas = texts
    .join('\n')
    .slice(0, 200_000)
    .match(/[^]{1,16}/g)!;
  const ms = await race(quick ? 2 : 7, {
    bare: () => texts.forEach((text) => bare.scrub(text)),
    loaded: () => texts.forEach((text) => loaded.scrub(text)),
    streamed() {
      const stream = new ScrubStream(loaded);
      for (const delta of deltas) stream.push(delta);
    },
  });
  const speed = (time: number) => `${round(characters / 1000 / time)} MB/s`;
  const found = texts.reduce((sum, text) => sum + bare.find(text).length, 0);
  report(`Scrub ${round(characters / 1e6)} MB, nothing stored`, `${speed(ms.bare)}; ${found} redactions`);
  report('The same with 20 stored secrets', speed(ms.loaded));
  report('A live delta of 16 characters', `${round((1000 * ms.streamed) / deltas.length)} µs`);
}

async function starts(box: Sandbox, { quick }: BenchOptions) {
  const { id } = claudeConversation(box, 'The heron is grey.');
  await box.status();
  const fed = (command: string, expected: string, ...messages: object[]) => {
    const input = messages.map((message) => `${JSON.stringify(message)}\n`).join('');
    return () => {
      const { stdout } = spawnSync(command, { input, env: { ...box.env, CLAUDE_CODE_SESSION_ID: id } });
      if (!stdout.includes(expected)) throw new Error(`${command} printed ${String(stdout)}`);
    };
  };
  const hello = { id: 1, method: 'initialize', params: {} };
  const search = { id: 2, method: 'tools/call', params: { name: 'recall', arguments: { query: 'heron' } } };
  const starting = {
    '`oct-mcp`, listing its tools': fed('oct-mcp', 'recall', hello, { id: 2, method: 'tools/list' }),
    '`oct-mcp`, with one search': fed('oct-mcp', 'is grey', hello, search),
    '`oct-hook`': fed('oct-hook', '[oct recall]', { source: 'compact', session_id: id }),
  };
  for (const [name, work] of Object.entries(starting)) await reportStart(box, name, work, quick ? 3 : 30, 1.7);
}
