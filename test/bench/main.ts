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
  'agent',
  'attachments',
  'page',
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
const unknown = positionals.find((name) => !BENCHMARKS.includes(name));
if (unknown) throw new Error(`There is no benchmark "${unknown}"; use ${BENCHMARKS.join(', ')}.`);

const options: BenchOptions = {
  transcripts: values.transcripts && fs.realpathSync(values.transcripts),
  quick: values.quick ?? false,
  seed: Number(values.seed ?? 1),
  only: values.only?.split(','),
};
console.log(`Node ${process.version}, ${os.availableParallelism()} cores, ${os.cpus()[0]?.model}`);
for (const name of positionals.length > 0 ? positionals : BENCHMARKS) {
  console.log(`\n### ${name}\n\n| Work | Measured | Target | |\n|---|---|---|---|`);
  await (await import(`./${name}.js`)).run(options);
}
