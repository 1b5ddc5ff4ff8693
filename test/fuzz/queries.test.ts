import assert from 'node:assert/strict';
import fc from 'fast-check';
import t from 'tap';
import { OctError } from '../../lib/protocol/errors.js';
import { LIMITS } from '../../lib/protocol/limits.js';
import { parseQuery } from '../../lib/protocol/query.js';
import { findMatches } from '../../lib/protocol/terms.js';
import { claude, Desk, lines } from '../recall/desk.js';
import { capThisProcess } from '../support/cap.cjs';
import { DEEP_JSON, longRuns } from './oversized.js';

capThisProcess(300, 30);
const seed = Number(process.env.SEED ?? 1);

t.test('any query is taken or refused in words', async (t) => {
  const junk = fc.oneof(
    fc.string({ unit: 'binary', maxLength: 250 }),
    fc.string({ unit: fc.constantFrom(...Array.from('"“” \\([*+?a\0\ud800')) }),
  );
  const property = fc.property(junk, fc.option(junk, { nil: undefined }), (q, since) => {
    try {
      const { terms } = parseQuery({ q, since });
      if (terms.length > 0 && !q.includes('\0')) assert.notDeepEqual(findMatches(q.toWellFormed(), q), []);
    } catch (error) {
      if (!(error instanceof OctError && error.code === 'invalid')) throw error;
    }
  });
  t.doesNotThrow(() => fc.assert(property, { seed, numRuns: 2000 }));
});

t.test('an oversized query or time is refused', async (t) => {
  const taken = [...longRuns(LIMITS.messageBytes), ...DEEP_JSON].flatMap((text) =>
    [{ q: text }, { q: 'a', since: `${text}!` }].filter((request) => {
      try {
        return parseQuery(request);
      } catch (error) {
        return !(error instanceof OctError && error.code === 'invalid');
      }
    }),
  );
  t.equal(taken.length, 0);
});

t.test('the longest query is answered over a long run of all but its end', async (t) => {
  const desk = new Desk(t);
  for (const run of longRuns(200_000).filter((text) => text.trim() && text.isWellFormed() && !/["\0\x1b]/.test(text))) {
    desk.claude(lines(claude.reply(`${run}!`), claude.reply(run)));
    const q = `"${run.slice(4 - LIMITS.queryCharacters)}!"`;
    t.equal(desk.hits(q).length, 1, JSON.stringify(run.slice(0, 20)));
  }
});
