import assert from 'node:assert/strict';
import fs from 'node:fs';
import fc from 'fast-check';
import t from 'tap';
import { MAX_RECORD_BYTES } from '../../lib/transcripts/records.js';
import { claude, codex, Desk, lines } from '../recall/desk.js';
import { capThisProcess } from '../support/cap.cjs';
import { claudeRecords, codexRecords } from '../transcripts/records.js';
import { DEEP_JSON, lengthen, longRuns, placesIn, replacePlace } from './oversized.js';

capThisProcess(1400, 60);
const selection = claude.typed('<ide_selection>The user selected this line of code</ide_selection>');

for (const [vendor, write, records] of [
  ['claude', claude, claudeRecords],
  ['codex', codex, codexRecords],
] as const) {
  t.test(`${vendor}: no value in any field, and no stray bytes, keep the rest from being found`, async (t) => {
    const desk = new Desk(t);
    const damage = fc.tuple(fc.integer({ min: 2, max: 9 }), fc.nat(), fc.jsonValue({ maxDepth: 2 }), fc.uint8Array());
    const property = fc.property(damage, ([period, phase, value, bytes]) => {
      let count = phase;
      const damaged = records()
        .slice(1)
        .map((record) =>
          JSON.stringify(record, (name, field) => (name && count++ % (3 * period) === 0 ? 'VALUE' : field)).replaceAll(
            '"VALUE"',
            () => JSON.stringify(value),
          ),
        );
      const torn = damaged[phase % damaged.length]!.slice(0, phase % 200);
      const text = `${lines(records()[0])}${damaged.join('\n')}\n${torn}${lines(write.typed('the survivor'))}`;
      desk[vendor](Buffer.concat([Buffer.from(text), bytes]));
      assert.ok(desk.everything().includes('typed: the survivor'));
    });
    t.doesNotThrow(() =>
      fc.assert(property, { seed: Number(process.env.SEED ?? 1), numRuns: 200, endOnFailure: true }),
    );
  });

  const transcript = (middle: string) => `${lines(records()[0])}${middle}\n${lines(write.typed('the survivor'))}`;
  const survives = (desk: Desk) => desk.texts('survivor').join() === 'the survivor';

  t.test(`${vendor}: nor do long runs, in a text or as a line`, async (t) => {
    const desk = new Desk(t);
    for (const run of longRuns(200_000)) {
      const lengthened = [...records().slice(1), selection].map((record) => lengthen(record, run));
      desk[vendor](transcript(lines(...lengthened) + run.replaceAll('\n', '')));
      t.ok(survives(desk), JSON.stringify(run.slice(0, 20)));
    }
  });

  t.test(`${vendor}: nor does deep nesting, in any field`, async (t) => {
    const desk = new Desk(t);
    const damaged = records()
      .slice(1)
      .flatMap((record) =>
        Array.from({ length: placesIn(record) }, (_, place) => replacePlace(record, place, DEEP_JSON[place % 2]!)),
      );
    desk[vendor](transcript(damaged.join('\n')));
    t.ok(survives(desk));
  });

  t.test(`${vendor}: nor does a line past the limit, which the notice names`, async (t) => {
    const desk = new Desk(t);
    const [before, after] = transcript(JSON.stringify(write.reply('HUGE'))).split('HUGE');
    const file = desk[vendor](before!);
    const megabyte = Buffer.alloc(2 ** 20, 'word ');
    for (let size = 0; size <= MAX_RECORD_BYTES; size += megabyte.length) fs.appendFileSync(file, megabyte);
    fs.appendFileSync(file, after!);
    const { results, notice } = desk.search({ q: 'survivor' });
    t.same(
      results.map(({ text }) => text),
      ['the survivor'],
    );
    t.match(notice, file);
  });
}
