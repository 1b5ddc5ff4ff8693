import fs from 'node:fs';
import os from 'node:os';
import { parseArgs } from 'node:util';
import type { BenchOptions } from './measure.js';

/** Each is a file here that exports `run(options)`. */
const BENCHMARKS = [
  'recall',
  'commands',
  'events',
  'follow-up',
  'steps',
  'completion',
  'fan-out',
  'agent',
  'attachments',
  'page',
  'page-limits',
  'past-work',
  'tui',
  'interfaces',
  'maintenance',
];

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    transcripts: { type: 'string' },
    quick: { type: 'boolean' },
    seed: { type: 'string' },
    only: { type: 'string' },
  },
});
// `answers` needs data that is not part of the project, so it runs only when named, with that folder after it.
const answersAt = positionals.indexOf('answers');
const [data] = answersAt < 0 ? [] : positionals.splice(answersAt + 1, 1);
const known = [...BENCHMARKS, 'answers'];
const unknown = positionals.find((name) => !known.includes(name));
if (unknown) throw new Error(`There is no benchmark "${unknown}"; use ${known.join(', ')}.`);

const options: BenchOptions = {
  transcripts: values.transcripts && fs.realpathSync(values.transcripts),
  quick: values.quick ?? false,
  seed: Number(values.seed ?? 1),
  only: values.only?.split(','),
};
console.log(`Node ${process.version}, ${os.availableParallelism()} cores, ${os.cpus()[0]?.model}`);
for (const name of positionals.length > 0 ? positionals : BENCHMARKS) {
  console.log(`\n### ${name}\n\n| Work | Measured | Target | |\n|---|---|---|---|`);
  await (await import(`./${name}.js`)).run(options, data);
}
