// Runs before the npm scripts. It installs missing dependencies, and compiles the programs if the source has changed.
const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');

const root = path.resolve(__dirname, '../..');

/** @param {string} name */
function modified(name) {
  const file = path.join(root, name);
  const stats = fs.statSync(file, { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return stats?.mtimeMs ?? 0;
  const names = fs.readdirSync(file, { recursive: true, encoding: 'utf8' });
  return Math.max(stats.mtimeMs, ...names.map((inner) => fs.statSync(path.join(file, inner)).mtimeMs));
}

/** Compares package versions. The lock file's modification time is no guide, since git changes it on checkout. */
function isInstalled() {
  /** @type {(name: string) => Record<string, { version: string, optional?: boolean }>} */
  const packagesIn = (name) =>
    modified(name) ? JSON.parse(fs.readFileSync(path.join(root, name), 'utf8')).packages : {};
  const installed = packagesIn('node_modules/.package-lock.json');
  return Object.entries(packagesIn('package-lock.json')).every(
    ([name, { version, optional }]) => name === '' || optional || installed[name]?.version === version,
  );
}

if (!isInstalled()) {
  console.error('Installing dependencies. Where sqlite3 has no prebuilt binary, it compiles for about two minutes.');
  const { status } = spawnSync('npm', ['ci', '--include=dev', '--loglevel=error'], {
    cwd: root,
    stdio: ['ignore', 2, 2],
  });
  if (status !== 0) {
    console.error('npm ci failed; to compile, sqlite3 needs python3, make, a C++ compiler and a path with no space.');
    process.exit(1);
  }
}
const sources = ['package.json', 'package-lock.json', 'lib', 'daemon', 'web-static'];
if (Math.max(...sources.map(modified)) > modified('dist/daemon.js')) {
  require('./compile.cjs').compile(path.join(root, 'dist'), { replace: true });
}
