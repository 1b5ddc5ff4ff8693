// npm run test:install: installs oct outside the checkout in each way that npm offers, and uses it there.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { createRequire } from 'node:module';
import os from 'node:os';
import path from 'node:path';
import t, { type Test } from 'tap';
import { SAMPLE_CONVERSATION } from '../lib/commands/welcome/sample.js';
import { needs } from './support/needs.js';
import { projectRoot, Sandbox } from './support/sandbox.js';

const NOBODY = 65_534;
const isRoot = process.getuid?.() === 0;

const scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'oct install ')));
fs.chmodSync(scratch, 0o755);
t.setTimeout(30 * 60_000);
t.teardown(() => fs.rmSync(scratch, { recursive: true, force: true }));

const folder = (name: string) => fs.mkdirSync(path.join(scratch, name), { recursive: true })!;
const sh = (cwd: string, program: string, ...args: string[]) => execFileSync(program, args, { cwd, encoding: 'utf8' });

/**
 * sqlite3's install script fetches a prebuilt binary, or else compiles for minutes. This offers it the checkout's
 * binary in place of the download. The script still has to run, so an install that skips it still fails here.
 */
function prebuiltSqlite() {
  const manifest = createRequire(import.meta.url).resolve('sqlite3/package.json');
  const { version, binary } = JSON.parse(fs.readFileSync(manifest, 'utf8'));
  const prebuilds = folder('prebuilds');
  const name = `sqlite3-v${version}-napi-v${Math.max(...binary.napi_versions)}-${process.platform}-${process.arch}`;
  sh(path.dirname(manifest), 'tar', '-czf', `${prebuilds}/${name}.tar.gz`, 'build/Release/node_sqlite3.node');
  return prebuilds;
}

/**
 * npm uses the user's configuration, for the registry, but none of the variables that `npm run` set for this script.
 */
const npmEnvironment = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^npm_(?!config_(registry|nodedir|cache|userconfig)$)/.test(name)),
  ),
  npm_config_sqlite3_local_prebuilds: prebuiltSqlite(),
};
const npm = (cwd: string, ...args: string[]) =>
  execFileSync('npm', args, { cwd, env: npmEnvironment, encoding: 'utf8', stdio: 'pipe' });

function packTarball() {
  const [{ filename }] = JSON.parse(npm(projectRoot, 'pack', '--json', '--pack-destination', scratch));
  return path.join(scratch, filename);
}

/** A repository of the checkout as it stands, with what is not yet committed. */
function snapshotRepository() {
  const repository = fs.mkdtempSync(path.join(os.tmpdir(), 'oct-repository-'));
  t.teardown(() => fs.rmSync(repository, { recursive: true, force: true }));
  sh(repository, 'git', 'init', '-q');
  sh(repository, 'git', '--work-tree', projectRoot, 'add', '-A');
  sh(
    repository,
    'git',
    '-c',
    'user.name=oct',
    '-c',
    'user.email=oct@example.com',
    'commit',
    '-qm',
    'Snapshot',
    '--no-gpg-sign',
  );
  return `git+file://${repository}`;
}

/** A user with one conversation, who has only the installed oct on PATH. */
function userOf(t: Test, bin: string, uid?: number) {
  const box = new Sandbox(t);
  box.env.PATH = [bin, box.tools, '/usr/bin', '/bin'].join(':');
  const transcript = fs.readFileSync(path.join(projectRoot, 'fixtures/sample/conversation.jsonl'), 'utf8');
  box.write(
    `${box.home}/.claude/projects/work/${SAMPLE_CONVERSATION}.jsonl`,
    transcript.replaceAll('/srv/shop', box.workspace),
  );
  if (uid) sh(box.root, 'chown', '-R', `${uid}:${uid}`, '.');
  return (script: string) =>
    execFileSync('/bin/sh', ['-c', script], {
      cwd: box.workspace,
      env: box.env,
      uid,
      gid: uid,
      encoding: 'utf8',
      stdio: 'pipe',
    });
}

async function checkWorks(t: Test, bin: string, uid?: number) {
  const run = userOf(t, bin, uid);
  t.match(run('oct-recall -q deadlock'), 'deadlock detected (40P01)', 'oct-recall finds a passage');
  t.match(run('oct send --new hello'), /^hello$/m, 'a turn runs');
  t.match(run('oct completion bash'), 'complete -F', 'the completion script is shipped');

  const { url } = JSON.parse(run('octd status --json'));
  const page = await (await fetch(url)).text();
  const script = await fetch(new URL(/<script[^>]* src="([^"]+)"/.exec(page)![1]!, url));
  t.match(script.headers.get('content-type'), 'javascript', 'the page and its script are served');
  await script.arrayBuffer();
}

for (const [source, spec] of Object.entries({ 'npm pack': packTarball(), git: snapshotRepository() })) {
  await t.test(`from ${source}, globally`, { timeout: 0 }, async (t) => {
    const prefix = folder(`${source} prefix`);
    const bin = path.join(prefix, 'bin');
    npm(scratch, 'install', '--global', '--prefix', prefix, spec);

    // This test comes first, because it needs an installation in which nothing has been compiled or cached.
    await t.test('for a user who cannot write to it', async (t) => {
      sh(prefix, 'chmod', '-R', 'a+rX,a-w', '.');
      t.teardown(() => sh(prefix, 'chmod', '-R', 'u+w', '.'));
      await checkWorks(t, bin, isRoot ? NOBODY : undefined);
    });
    await t.test('for its owner', (t) => checkWorks(t, bin));
    await t.test('with its manual', needs('man'), async (t) =>
      t.match(userOf(t, bin)('man oct-recall'), /^OCT-RECALL\(1\)/),
    );
  });

  await t.test(`from ${source}, as a dependency`, { timeout: 0 }, async (t) => {
    const project = folder(`${source} project`);
    fs.writeFileSync(path.join(project, 'package.json'), '{ "private": true }');
    npm(project, 'install', spec);
    await checkWorks(t, path.join(project, 'node_modules/.bin'));
  });
}
