import path from 'node:path';
import nock from 'nock';
import t, { type Test } from 'tap';
import type { EngineConfig } from '../../lib/config/config.js';
import type { Launch } from '../../lib/engines/engine.js';
import { completeChat } from '../../lib/engines/openai/chat.js';
import { UNREPORTED_USAGE } from '../../lib/protocol/events.js';
import { REDACTED } from '../../lib/protocol/terms.js';
import { matchList } from './match-list.js';
import { isAlive } from '../support/wait.js';
import { drive, only } from './drive.js';
import { pidsIn } from './processes.js';

const shell = (t: Test, script: string, settings: Partial<Launch> = {}) =>
  drive(t, { config: { protocol: 'command', args: ['-c', script] }, executable: '/bin/sh', ...settings });

const endingOf = ({ state, texts }: { state: string; texts: string[] }) => [state, ...texts];

await t.test('command', async (t) => {
  await t.test('a first message is the whole prompt, and later ones follow the context', async (t) => {
    t.same(endingOf(await shell(t, 'cat').turn('naïve $HOME\n')), ['done', 'naïve $HOME']);
    const { texts, usage } = await shell(t, 'echo "$OCT_MODEL"; cat', { instructions: 'Be brief.', model: 'm' }).turn(
      'And now?',
      [
        { role: 'user', text: 'Hi' },
        { role: 'assistant', text: 'Hello' },
      ],
    );
    t.same(texts, ['m\nBe brief.\n\nUser: Hi\n\nAssistant: Hello\n\nUser: And now?']);
    t.same(usage, UNREPORTED_USAGE);
  });

  await t.test('a failure has its cause and no answer', async (t) => {
    const cases: [ReturnType<typeof drive>, RegExp][] = [
      [shell(t, 'echo half; echo "no quota" >&2; exit 3'), /exited with status 3: no quota$/],
      [shell(t, 'echo half; kill -9 $$'), /killed by SIGKILL/],
      [shell(t, 'yes'), /more than the 2 MiB/],
      [shell(t, '', { executable: '/no/such/llm' }), /^\/no\/such\/llm was not found/],
      [
        shell(t, '', { executable: path.join(t.testdir({ llm: 'not executable' }), 'llm') }),
        /could not be started \(EACCES\)/,
      ],
      [shell(t, 'a\0b'), /could not be started/],
    ];
    for (const [{ turn }, error] of cases) {
      const ended = await turn('Hi');
      t.match(ended, { state: 'failed', error });
      t.same(ended.texts, []);
    }
  });

  await t.test('a program may leave its input unread, and a child holding its output', async (t) => {
    const { state, texts } = await shell(t, 'sleep 300 & echo $!').turn('x'.repeat(1_000_000));
    t.teardown(() => void process.kill(Number(texts[0])));
    t.equal(state, 'done');
    t.ok(isAlive(Number(texts[0])), 'what it left running stays');
  });

  await t.test('a stop ends even a program that ignores SIGTERM, and the next turn runs', async (t) => {
    const cwd = t.testdir();
    const { engine, next, turn, events } = shell(t, 'trap "" TERM; read s; echo $$ > pid; sleep $s; echo ok', { cwd });
    engine.send({ id: 'slow', text: '300' });
    const pids = await pidsIn(path.join(cwd, 'pid'), 1);
    engine.interrupt();
    t.same((await next('turn_ended')).outcome, { state: 'stopped' });
    t.notOk(pids.some(isAlive));
    t.same(endingOf(await turn('0')), ['done', 'ok']);
    await engine.close();
    t.same(events.at(-1), { type: 'exited' });
  });
});

await t.test('openai', async (t) => {
  nock.disableNetConnect();
  t.afterEach(() => nock.cleanAll());
  const baseUrl = 'http://model.test/v1/';
  const endpoint = (body?: nock.RequestBodyMatcher) => nock('http://model.test').post('/v1/chat/completions', body);
  const openai = (t: Test, config: Partial<EngineConfig> = {}, settings: Partial<Launch> = {}) =>
    drive(t, { config: { protocol: 'openai', baseUrl, ...config }, model: 'qwen', ...settings });
  const part = (content: string) => ({ choices: [{ delta: { content } }] });
  const finish = (reason = 'stop') => ({ choices: [{ delta: {}, finish_reason: reason }] });
  const stream = (...chunks: object[]) =>
    [
      200,
      `: keep-alive\r\n\r\n${chunks.map((chunk) => `data: ${JSON.stringify(chunk)}\r\n\r\n`).join('')}`,
      { 'content-type': 'text/event-stream; charset=utf-8' },
    ] as const;

  await t.test('streams a reply, and reports usage and context', async (t) => {
    const messages = [
      { role: 'system', content: 'Be brief.' },
      { role: 'user', content: 'Hi' },
      { role: 'assistant', content: 'Hello' },
      { role: 'user', content: 'Where?' },
    ];
    const usage = { prompt_tokens: 90, completion_tokens: 10, prompt_tokens_details: { cached_tokens: 40 } };
    endpoint({ model: 'qwen', messages, stream: true, stream_options: { include_usage: true } })
      .matchHeader('authorization', 'Bearer k-1')
      .reply(...stream(part('In '), part('東京.'), finish(), { choices: [], usage }));
    const settings = { env: { KEY: 'k-1' }, instructions: 'Be brief.' };
    const { turn, events } = openai(t, { apiKeyEnv: 'KEY', contextWindow: 1000 }, settings);
    const earlier = [{ role: 'user', text: 'Hi' } as const, { role: 'assistant', text: 'Hello' } as const];
    t.same(await turn('Where?', earlier), {
      state: 'done',
      texts: ['In 東京.'],
      usage: { available: true, inputTokens: 90, cachedInputTokens: 40, outputTokens: 10, costUsd: null },
    });
    matchList(t, only(events, 'delta'), [{ text: /^In $/ }, { text: /^東京\.$/ }]);
    t.same(only(events, 'context'), [{ type: 'context', tokens: 100, window: 1000 }]);
  });

  await t.test('reasoning never shows, in a field or inline', async (t) => {
    const reasoning = { choices: [{ delta: { reasoning_content: 'private' } }] };
    const parts = ['<th', 'ink>priv', 'ate</thi', 'nk>', '\n\nUse <think>', ' tags.'].map(part);
    endpoint().reply(...stream(reasoning, ...parts, finish()));
    const { turn, events } = openai(t);
    t.same(await turn('Hi'), { state: 'done', texts: ['Use <think> tags.'], usage: UNREPORTED_USAGE });
    t.notMatch(JSON.stringify(events), /priv/);
  });

  await t.test('reasoning that has only its closing tag is dropped, and an answer about that tag is not', async (t) => {
    const answerTo = async (...parts: string[]) => {
      endpoint().reply(...stream(...parts.map(part), finish()));
      const { turn, events } = openai(t);
      const { texts } = await turn('Hi');
      const live = only(events, 'delta').reduce((shown, { text, reset }) => (reset ? '' : shown + text), '');
      t.same(texts, [live]);
      return live;
    };
    t.equal(await answerTo('Let me see.\n</th', 'ink>', '\n\nParis.'), 'Paris.');
    t.equal(await answerTo('Let me see.</think>Paris', '.'), 'Paris.');
    for (const text of ['The user said "hi"</think>\n\nHello!', 'hello. </think>\n\nHello!'])
      t.same([await answerTo(text), await answerTo(...text.split(''))], ['Hello!', 'Hello!']);
    const answers = ['Cut at `</think>`.', 'The tag </think> ends it.', 'So:\n```\n</think>\n```', 'It is </think>'];
    for (const text of [...answers, 'Keep this.\nSplit on **</think>** and go on.', '|Tag|\n|</think>|'])
      t.equal(await answerTo(...text.split('')), text);
  });

  await t.test('roles alternate after one system message', async (t) => {
    let sent: any[] = [];
    endpoint(({ messages }) => Boolean((sent = messages))).reply(...stream(part('Yes.'), finish()));
    await openai(t, {}, { instructions: 'Be brief.' }).turn('Again', [
      { role: 'system', text: 'A summary.' },
      { role: 'assistant', text: 'Hello' },
      { role: 'user', text: 'Stopped' },
    ]);
    t.same(
      sent.map(({ role }) => role),
      ['system', 'user', 'assistant', 'user'],
    );
    t.same([sent[0].content, sent.at(-1).content], ['Be brief.\n\nA summary.', 'Stopped\n\nAgain']);
  });

  await t.test('a passing error inside a stream is retried, and an aborted reply fails', async (t) => {
    endpoint().reply(...stream(part('Half'), { error: { code: 502, message: 'Bad gateway' } }));
    endpoint().reply(...stream(part('Whole.'), finish()));
    t.same(await openai(t).turn('Hi'), { state: 'done', texts: ['Whole.'], usage: UNREPORTED_USAGE });
    for (const reason of ['abort', 'error', 'insufficient_system_resource']) {
      endpoint().reply(...stream(part('Half'), finish(reason)));
      t.match(await openai(t).turn('Hi'), { state: 'failed', error: `early (${reason})` });
    }
  });

  await t.test('a prompt that the server has cut is reported', async (t) => {
    const notices = async (counted: number) => {
      endpoint().reply(...stream(part('Yes.'), finish(), { choices: [], usage: { prompt_tokens: counted } }));
      const { turn, events } = openai(t);
      await turn('word '.repeat(6000));
      return only(events, 'notice').map(({ text }) => text.split(',')[0]);
    };
    t.same(await notices(4096), ['The endpoint counted only 4096 tokens in a prompt of 6000 words']);
    t.same(await notices(6010), []);
  });

  await t.test('waits as Retry-After says, and starts a broken stream afresh', async (t) => {
    endpoint().reply(429, { error: { message: 'slow down' } }, { 'retry-after': '1.1' });
    endpoint().reply(503, '', { 'retry-after': new Date(0).toUTCString() });
    endpoint().reply(...stream(part('Half')));
    endpoint().reply(...stream(part('Whole.'), finish()));
    const { turn, events } = openai(t);
    t.same(endingOf(await turn('Hi')), ['done', 'Whole.']);
    matchList(t, only(events, 'activity'), [
      { activity: /in 2 s.*slow down/ },
      { activity: /in 0 s/ },
      { activity: /broke/ },
    ]);
    matchList(t, only(events, 'delta').slice(-3), [{ text: 'Half' }, { reset: true }, { text: 'Whole.' }]);
  });

  await t.test('a failure has its cause', async (t) => {
    const cases: [() => unknown, RegExp, Partial<EngineConfig>?][] = [
      [() => endpoint().reply(401, { error: { message: 'Bad key' } }), /answered 401 \(Bad key\)\.$/],
      [() => endpoint().times(4).reply(500, 'boom', { 'retry-after': '0' }), /500 \(boom\); gave up after 4/],
      [() => endpoint().reply(429, '', { 'retry-after': '3600' }), /try again in 3600 s/],
      [() => endpoint().reply(200, '<html>'), /no chat completion/],
      [() => endpoint().reply(...stream(part('a'), { error: { message: 'Out of memory' } })), /Out of memory/],
      [() => endpoint().reply(...stream(part('a'), finish('length'))), /cut off/],
      [() => endpoint().reply(...stream(finish())), /empty reply/],
      [() => endpoint().delay(5000).reply(200), /silent for 0.05 s/, { timeoutSeconds: 0.05 }],
      [() => {}, /\$KEY is not set/, { apiKeyEnv: 'KEY' }],
    ];
    for (const [prepare, error, config] of cases) {
      prepare();
      t.match(await openai(t, config).turn('Hi'), { state: 'failed', error });
      t.ok(nock.isDone());
    }
    nock.abortPendingRequests();
  });

  await t.test('a key that the endpoint repeats is not shown', async (t) => {
    endpoint().reply(401, { error: { message: 'No such key: plain-words' } });
    const { turn } = openai(t, { apiKeyEnv: 'KEY' }, { env: { KEY: 'plain-words' } });
    t.match(await turn('Hi'), { error: `(No such key: ${REDACTED})` });
  });

  await t.test('a stop ends the wait for a retry', async (t) => {
    endpoint().replyWithError('connect ECONNREFUSED');
    endpoint().reply(429, '', { 'retry-after': '60' });
    const { engine, next } = openai(t);
    engine.send({ id: 'a', text: 'Hi' });
    t.match((await next('activity')).activity, /could not be reached \(connect ECONNREFUSED\)/);
    await next('activity');
    engine.interrupt();
    t.same((await next('turn_ended')).outcome, { state: 'stopped' });
  });

  await t.test('one question with an image needs no stream', async (t) => {
    const content = [{ type: 'image_url', image_url: { url: 'data:image/png;base64,AA==' } } as const];
    const messages = [{ role: 'user', content }];
    endpoint({ model: 'llava', messages }).reply(200, { choices: [{ message: { content: 'A cat.' } }] });
    t.equal((await completeChat({ endpoint: { baseUrl, model: 'llava' }, env: {}, messages })).text, 'A cat.');
  });
});
