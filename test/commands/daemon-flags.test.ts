import fs from 'node:fs';
import t from 'tap';
import { Sandbox } from '../support/sandbox.js';
import { until } from '../support/wait.js';

t.test("the daemon's V8 flags are unset once it has started", async (t) => {
  const sandbox = new Sandbox(t);
  // The tag is a digest of V8's version and flags.
  const probe = sandbox.write(
    'probe.cjs',
    `process.on('exit', () => require('node:fs').writeFileSync(process.env.TAG, String(require('node:v8').cachedDataVersionTag())));`,
  );
  const tags = { plain: sandbox.write('plain', ''), daemon: sandbox.write('daemon', '') };
  const NODE_OPTIONS = `--require ${probe}`;
  await sandbox.output('octd', ['--version'], { env: { NODE_OPTIONS, TAG: tags.plain } });
  const daemon = sandbox.start('octd', ['run'], { env: { NODE_OPTIONS, TAG: tags.daemon } });
  await until(() => daemon.stderr.includes('listening'));
  await sandbox.stopDaemon();
  t.match(fs.readFileSync(tags.plain, 'utf8'), /^\d+$/);
  t.equal(fs.readFileSync(tags.daemon, 'utf8'), fs.readFileSync(tags.plain, 'utf8'));
});
