import { EXIT } from '../../protocol/errors.js';
import { oneLine } from '../../protocol/plain-text.js';
import { defineCommand } from '../shell/command.js';
import { OUTPUT_OPTIONS } from '../shell/options.js';
import { painter, print, printRecord, tabulate } from '../shell/output.js';

const COLOURS = { ok: 'green', warning: 'yellow', problem: 'red' } as const;

export const doctor = defineCommand({
  name: 'doctor',
  summary: 'Check the engines, the set-up and the database, and list transcripts that will soon be deleted',
  options: OUTPUT_OPTIONS,
  async run({ json, color }) {
    const { examine } = await import('../../maintenance/doctor/examine.js');
    const findings = await examine(process.env);
    const paint = painter(color);
    const rows = findings.map(({ state, check, message }) => [
      paint(COLOURS[state], state.padEnd('problem'.length)),
      oneLine(check),
      oneLine(message),
    ]);
    if (json) findings.forEach(printRecord);
    else tabulate(rows).forEach(print);
    return findings.some(({ state }) => state === 'problem') ? EXIT.failed : EXIT.done;
  },
});
