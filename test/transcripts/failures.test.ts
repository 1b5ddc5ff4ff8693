import t from 'tap';
import { claude, codex, Desk, lines } from '../recall/desk.js';

const TRACEBACK = 'Traceback (most recent call last):\n  File "a.py", line 1\nKeyError: 1';
const FAILING = [
  ['go test ./... | tail', '--- FAIL: TestCart (0.00s)\nFAIL'],
  ['go vet ./... 2>&1 | head', '# shop/cart\ncart/cart.go:4:2: undefined: total'],
  ['pytest -q | tail -1', '2 failed, 7 passed in 0.31s'],
  ['npx jest 2>&1 | tail', '\x1b[1mTests:       \x1b[31m1 failed\x1b[0m, 4 passed, 5 total'],
  ['npx vitest run | tail', '      Tests  1 failed | 3 passed (4)'],
  ['npx mocha; echo done', '  3 passing (9ms)\n  1 failing\ndone'],
  ['node --test | tail', '# pass 3\n# fail 1'],
  ['cargo build 2>&1 | head', 'error[E0308]: mismatched types'],
  ['tsc || true', "src/a.ts(3,7): error TS2322: Type 'string' is not assignable"],
  ['make > log 2>&1; cat log', `${'compiling\n'.repeat(2000)}make: *** [all] Error 1`],
  ['python3 a.py 2>&1 | tail', TRACEBACK],
  ['git push 2>&1 | tail', 'fatal: The current branch has no upstream branch.'],
];
const SOUND = [
  ['cat ci.log', '--- FAIL: TestCart (0.00s)\nFAIL'],
  ["cd logs && sed -n '1,9p' app.log | head", TRACEBACK],
  ['git show HEAD', '    error: this was the message'],
  ['pytest -s', `${TRACEBACK}\n===== 7 passed in 0.31s =====`],
  ['cargo test', 'fatal: bad revision\ntest result: ok. 4 passed; 0 failed'],
  ['pyright', '0 errors, 0 warnings, 0 informations'],
  ['ruff check --fix', 'Found 2 errors (2 fixed, 0 remaining).'],
  ['node --test', 'not ok 2 - later # TODO\n# pass 3\n# fail 0'],
  ['npm test', 'ok 1 - reports an error: 3 failed attempts'],
];

for (const vendor of ['claude', 'codex'] as const) {
  t.test(`${vendor}: a run that exits 0 has failed if its output says so`, async (t) => {
    const desk = new Desk(t);
    const { call, output } = { claude, codex }[vendor];
    const runs = [...FAILING, ...SOUND].flatMap(([command, text], at) => [
      call(`c${at}`, { command }),
      output(`c${at}`, text!),
    ]);
    desk[vendor](lines(...runs));
    t.same(
      desk
        .hits('', { failed: true })
        .map((hit) => hit.call!.replace(/^\w+ /, ''))
        .reverse(),
      FAILING.map(([command]) => command),
    );
  });
}

t.test('a file that was read has not failed, nor has a call that was cancelled with a sibling', async (t) => {
  const desk = new Desk(t);
  const cancelled = 'Cancelled: parallel tool call Bash(make) errored';
  desk.claude(
    lines(
      claude.call('a', { file_path: 'ci.log' }, 'Read'),
      claude.output('a', TRACEBACK),
      claude.call('b', { command: 'ls' }),
      claude.output('b', `<tool_use_error>${cancelled}</tool_use_error>`, { failed: true }),
    ),
  );
  t.same(desk.everything({ kind: ['tool_output'] }), [`tool_output: ${TRACEBACK}`, `tool_output: ${cancelled}`]);
});
