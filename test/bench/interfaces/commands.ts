import { type Driver, expectIn } from './driver.js';
import { listener, PENDING } from './listener.js';
import type { Stage } from './stage.js';

export async function commands(stage: Stage): Promise<Driver> {
  const { sandbox, session, watched } = stage;
  const run = (command: string, args: string[], input?: string) =>
    sandbox.output(command, ['-s', session, ...args], { input });
  const verb = (...args: string[]) => sandbox.output('oct-session', args);
  const { key } = await watched.request('session.key');
  const tail = sandbox.start('oct-tail', ['-s', session, '-f', '-n', '1', '--json']);
  const hear = listener(tail.child.stdout);
  await hear('"message"');
  return {
    history: async () => expectIn(await run('oct-tail', []), stage.lastWords),
    replay: async (after) => expectIn(await run('oct-tail', ['--since', `${after}`]), stage.lastWords),
    search: async (query, mark) => expectIn(await run('oct-recall', [query]), mark),
    searchAll: async (query, mark) => expectIn(await sandbox.output('oct-recall', ['--all', query]), mark),
    show: async (id, mark) => expectIn(await run('oct-recall', ['--show', id, '-C', '3']), mark),
    send: async (text, mark) => expectIn(await run('oct-send', [], text), mark),
    steer: (text) => run('oct-send', ['--steer', '--no-wait'], text),
    stop: async () => expectIn(await verb('stop', session, '--json'), 'true'),
    update: (tell, mark) => hear(mark, tell),
    approve: (ask) => Promise.all([hear(PENDING).then(() => run('oct-session', ['answer', 'allow'])), ask()]),
    attach: (file) => run('oct-attach', [file]),
    compact: async () => expectIn(await run('oct-compact', ['--json']), '"state":"done"'),
    pin: async (mark) => expectIn(await run('oct-session', ['pin', mark]), mark),
    async note() {
      const options = { input: '{"source":"compact"}', env: { OCT_KEY: key } };
      expectIn(await sandbox.output('oct-hook', [], options), '[oct recall]');
    },
    rename: (mark) => verb('set', session, '--name', mark),
    usage: async () => expectIn(await verb('usage', session), 'total'),
    export: async () => expectIn(await verb('export', session), stage.lastWords),
    resume: () => verb('resume', session),
    key: () => verb('key', session),
    audit: async () => expectIn(await verb('audit', session), 'search'),
    list: async (mark) => expectIn(await verb('ls'), mark),
    create: (mark) => verb('new', mark),
    handOff: () => verb('handoff', session),
    adopt: (conversation) => verb('adopt', conversation),
    clear: (spare) => verb('clear', spare),
    remove: (spare) => verb('rm', spare),
    signIn: async () => expectIn(await sandbox.output('oct', ['web', '--no-open']), 'code='),
    secret: (name, input) => sandbox.output('oct-secret', ['set', name], { input }),
    listSecrets: async (name) => expectIn(await sandbox.output('oct-secret', ['ls']), name),
    removeSecret: (name) => sandbox.output('oct-secret', ['rm', name]),
    forgetSecrets: () => sandbox.output('oct-secret', ['forget', '--older-than', '0']),
    status: async () => expectIn(await sandbox.output('octd', ['status']), 'pid'),
    close: () => (tail.child.kill(), tail.done),
  };
}
