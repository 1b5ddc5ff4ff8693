import t from 'tap';
import {
  HELD_ENTRIES,
  isBusy,
  isQueued,
  UNLOADED,
  withBrowsing,
  withEvent,
  withSnapshot,
} from '../../lib/chat/timeline.js';
import { inReadingOrder } from '../../lib/chat/reading-order.js';

const page = { entries: [], more: false, seq: 0, generation: 0, turns: [], approvals: [] };
const empty = withSnapshot(UNLOADED, page);
const PASSING = new Set(['delta', 'activity']);

function after(events: any[], timeline = empty) {
  return events.reduce(
    (state, event) => withEvent(state, PASSING.has(event.type) ? event : { seq: state.seq + 1, ...event }),
    timeline,
  ) as typeof empty;
}

const turn = (id: string, state: string, rest = {}) => ({ type: 'turn', id, state, ...rest });
const delta = (text: string, rest = {}) => ({ type: 'delta', turn: 't1', text, ...rest });
const reply = { type: 'message', role: 'assistant', id: 'r', text: 'Hello' };

t.test('the reply being written', async (t) => {
  const writing = after([
    turn('t1', 'running'),
    delta('Hel'),
    delta('lo'),
    { type: 'activity', turn: 't1', text: 'Reading' },
  ]);
  t.same([writing.reply, writing.activity], ['Hello', 'Reading']);
  t.equal(after([delta('Bye', { reset: true })], writing).reply, 'Bye');
  t.equal(after([reply], writing).reply, '', 'gives way to the saved message');
  t.ok(isBusy(after([{ ...reply, progress: true }], writing)), 'a progress message does not end the turn');
  t.equal(
    after([turn('t2', 'queued'), turn('t2', 'running', { into: 't1' })], writing).reply,
    'Hello',
    'outlasts a steer',
  );
  t.hasStrict(after([turn('t1', 'stopped')], writing), { reply: '', activity: '' });
  t.equal(after([{ type: 'cleared', generation: 1 }, delta('late')], writing).reply, '', 'does not cross a clear');
});

t.test('a message is queued only behind other work', async (t) => {
  const message = { type: 'message', role: 'user', id: 'm', text: '' } as const;
  const queued = turn('t2', 'queued', { message: 'm' });
  t.notOk(isQueued(after([queued]), message));
  t.ok(isQueued(after([turn('t1', 'running'), queued]), message));
  t.ok(isQueued(after([{ type: 'compaction', id: 'c', state: 'running' }, queued]), message));
});

t.test('an approval is open until it ends, and then an entry', async (t) => {
  const pending = after([{ type: 'approval', id: 'p', state: 'pending' }]);
  t.same([pending.approvals.length, pending.entries.length], [1, 0]);
  const denied = after([{ type: 'approval', id: 'p', state: 'denied' }], pending);
  t.same([denied.approvals.length, denied.entries.length], [0, 1]);
});

t.test('an older snapshot does not replace live messages', async (t) => {
  const live = after([reply]);
  t.equal(withSnapshot(live, page), live);
});

t.test('memory is bounded, but not under a reader who is further up', async (t) => {
  const flood = Array.from({ length: HELD_ENTRIES + 20 }, () => reply);
  const { entries, more } = after(flood);
  t.same([entries.length, more], [HELD_ENTRIES, true]);
  const browsing = after(flood, withBrowsing(empty, true));
  t.equal(browsing.entries.length, flood.length);
  t.equal(withBrowsing(browsing, false).entries.length, HELD_ENTRIES);
});

t.test('a message is read after the turn that it waited for', async (t) => {
  /** `Q1` asks for turn 1, and `A1` is said in it. */
  const order = (saved: string, running?: string) => {
    const entries = saved
      .split(' ')
      .map((id): any =>
        id[0] === 'C'
          ? { type: 'turn', id: id[1], cancelled: true, name: id }
          : { type: 'message', turn: id[1], role: id[0] === 'Q' ? 'user' : 'assistant', name: id },
      );
    return inReadingOrder(entries, running)
      .map(({ name }: any) => name)
      .join(' ');
  };
  t.equal(order('Q1 Q2 Q3 A1 A2 A3'), 'Q1 A1 Q2 A2 Q3 A3');
  t.equal(order('Q1 Q2 A1', '2'), 'Q1 A1 Q2', 'as soon as its turn runs');
  t.equal(order('Q1 A1 Q2 A1'), 'Q1 A1 Q2 A1', 'a steer stays');
  t.equal(order('Q1 Q2 C2 A1'), 'Q1 Q2 C2 A1', 'a cancelled one moves nothing');
  t.equal(order('Q1 Q2 Q3 A1 A3 A2'), 'Q1 A1 Q3 A3 Q2 A2', 'a steer that a stop overtook runs ahead of the queue');
});
