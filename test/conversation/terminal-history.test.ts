import fs from 'node:fs';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import fc from 'fast-check';
import t from 'tap';
import { TerminalHistory } from '../../lib/conversation/terminal/history.js';
import type { VendorConversation } from '../../lib/protocol/sessions.js';
import { readMessages } from '../../lib/transcripts/read-messages.js';
import { claude, Desk, lines } from '../recall/desk.js';

const { catalog } = new Desk(t);
const history = new TerminalHistory(catalog);

type Kind = 'chat' | 'messages';

/** Whether the pages, taken in turn, are those that one reading of the whole gives. */
async function pagesAgree(conversation: VendorConversation, limit: number, kind: Kind, forward: boolean) {
  const whole = [];
  for await (const { entry } of readMessages(catalog, conversation))
    whole.push({ seq: whole.length + 1, session: conversation.id, ...entry });
  const wanted = whole.filter(({ type }) => kind === 'chat' || type === 'message');
  let from: { before?: number; after?: number } = forward ? { after: 0 } : {};
  do {
    const events = forward ? wanted.splice(0, limit) : wanted.splice(-limit);
    const page = await history.page(conversation, { ...from, limit }, kind);
    if (!isDeepStrictEqual(page, { events, more: wanted.length > 0 })) return false;
    from = forward ? { after: events.at(-1)?.seq } : { before: events[0]?.seq };
  } while (wanted.length > 0);
  return true;
}

t.test('pages are right while a transcript grows, repeats itself and is rewritten', async (t) => {
  const desk = new Desk(t);
  const record = fc.constantFrom('typed', 'typed', 'reply', 'reply', 'call', 'boundary', 'copy');
  const step = fc.record({
    keep: fc.option(fc.nat(20), { freq: 2 }),
    added: fc.array(fc.tuple(record, fc.nat()), { maxLength: 25, size: 'max' }),
    limit: fc.integer({ min: 1, max: 6 }),
    kind: fc.constantFrom<Kind>('chat', 'messages'),
    forward: fc.boolean(),
  });
  let made = 0;
  const property = fc.asyncProperty(fc.array(step, { minLength: 2, maxLength: 5 }), async (steps) => {
    const id = `talk-${made++}-`;
    const records: object[] = [claude.typed('Begin.')];
    for (const { keep, added, limit, kind, forward } of steps) {
      if (keep !== null) records.splice(1 + keep);
      for (const [name, n] of added) {
        if (name === 'copy') records.push(records[n % records.length]!);
        else if (name === 'call') records.push(claude.call(`call${n}`, { command: 'ls' }));
        else records.push(name === 'boundary' ? claude.boundary() : claude[name](`Number ${n}.`));
      }
      desk.claude(lines(...records), id);
      if (!(await pagesAgree((await catalog.findConversations(desk.homes, id))[0]!, limit, kind, forward)))
        return false;
    }
    return true;
  });
  await t.resolves(fc.assert(property, { seed: 7, numRuns: 150 }));
});

t.test('a prompt that waits in the queue takes no place until it is delivered', async (t) => {
  const desk = new Desk(t);
  const { typed, reply, queue } = claude;
  const file = desk.claude(lines(typed('One.'), queue('enqueue', 'Two.'), queue('enqueue', 'Three.')));
  const [conversation] = await catalog.findConversations(desk.homes, 'one');
  const followed: string[] = [];
  for (const text of ['Two.', 'Three.', 'Four.']) {
    const { events } = await history.page(conversation!, { after: followed.length, limit: 10 }, 'chat');
    followed.push(...events.map((event: any) => event.text));
    fs.appendFileSync(file, lines(reply(`Before ${text}`), queue('dequeue'), typed(text)));
  }
  t.same(followed, ['One.', 'Before Two.', 'Two.', 'Before Three.', 'Three.']);
});

t.test('pages are right in what a fork or a revert inherits', async (t) => {
  const home = path.resolve(import.meta.dirname, '../../fixtures/transcripts/codex-forks');
  const conversations = await catalog.listConversations([{ vendor: 'codex', path: home }]);
  t.ok(conversations.length > 2);
  for (const conversation of conversations)
    for (const forward of [false, true]) t.ok(await pagesAgree(conversation, 1, 'chat', forward), conversation.id);
});

t.test('the next page costs no reading of what lies well before it', async (t) => {
  const desk = new Desk(t);
  const early = lines(claude.typed('One.'), claude.reply('1'));
  const file = desk.claude(early + lines(...['Two.', 'Three.', 'Four.'].map((text) => claude.typed(text))));
  const [conversation] = await catalog.findConversations(desk.homes, 'one');
  const last = async () => (await history.page(conversation!, { limit: 1 }, 'chat')).events;
  t.hasStrict(await last(), [{ seq: 5, text: 'Four.' }]);
  fs.writeFileSync(file, ' '.repeat(early.length - 1), { flag: 'r+' });
  fs.appendFileSync(file, lines(claude.reply('4')));
  t.hasStrict(await last(), [{ seq: 6, text: '4' }]);
});
