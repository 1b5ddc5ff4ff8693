import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import fc from 'fast-check';
import t from 'tap';
import { isAllowed } from '../../lib/conversation/launch/allowed-commands.js';
import { Sandbox } from '../support/sandbox.js';

const PREFIXES = ['npm test', 'tail'];

t.test('a command is covered only if every part starts with a prefix', async (t) => {
  const covered = [
    'npm test',
    "npm test -- -t 'a; b'",
    'npm test 2>&1 | tail -n 5',
    'npm test >/dev/null && tail *.log',
    `/bin/bash -lc "npm test -- -t 'x'"`,
  ];
  const asking = [
    'npm testing',
    'npm',
    'npm run test',
    'X=1 npm test',
    'npm test &',
    '(npm test)',
    'npm test "open',
    '',
    '# npm test',
    ...[
      '; rm x',
      '&& rm x',
      '|| rm x',
      '| sh',
      '\nrm x',
      '> x',
      '>> x',
      '&> x',
      '>& x',
      '< x',
      '$(rm x)',
      '"`rm x`"',
      '<(rm x)',
      '$HOME',
      '$\\\nHOME',
      "$\\\n{x:='$(rm x)'} $\\\n{x@P}",
      '"$\\\n{HOME}"',
      '$=HOME',
      '<<E\n$(rm x)\nE',
    ].map((rest) => `npm test ${rest}`),
    `/bin/bash -lc 'npm test; rm x'`,
    `./bash -c 'npm test'`,
  ];
  t.same(
    covered.filter((line) => !isAllowed(line, PREFIXES)),
    [],
  );
  t.same(
    asking.filter((line) => isAllowed(line, PREFIXES)),
    [],
  );
});

t.test('bash does nothing but run allowed programs in a line that is covered', async (t) => {
  const sandbox = new Sandbox(t);
  const log = `${sandbox.root}/log`;
  for (const name of ['npm', 'tail', 'rm']) sandbox.script(name, `echo "${name} $1" >> '${log}'`);
  const pieces = [
    'npm test',
    'tail',
    'rm x',
    'x',
    ' ',
    ' ',
    ';',
    '&&',
    '||',
    '|',
    '&',
    '\n',
    '>',
    '<',
    '2>&1',
    '>/dev/null',
    '$(',
    ')',
    '(',
    '`',
    '"',
    "'",
    '\\',
    '#',
    '{',
    '}',
    '*',
    '=',
    '$',
    '\r',
    '!',
    '<<',
  ];
  const lines = fc.array(fc.constantFrom(...pieces), { maxLength: 7 }).map((rest) => `npm test ${rest.join('')}`);
  const covered = [...new Set(fc.sample(lines, { seed: 1, numRuns: 6000 }))].filter((line) =>
    isAllowed(line, PREFIXES),
  );
  t.ok(covered.length > 100);
  const misbehaving = covered.filter((line) => {
    fs.writeFileSync(log, '');
    const { stderr } = spawnSync('/bin/bash', ['-c', line], {
      cwd: sandbox.workspace,
      env: sandbox.env,
      encoding: 'utf8',
    });
    const ran = fs.readFileSync(log, 'utf8').split('\n').filter(Boolean);
    return (
      stderr !== '' ||
      fs.readdirSync(sandbox.workspace).length > 0 ||
      ran.some((run) => !/^(npm test$|tail )/.test(run))
    );
  });
  t.same(misbehaving, []);
});
