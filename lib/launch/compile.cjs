// Bundles each program into one file. This and the launcher are JavaScript, as they run before anything is compiled.
const fs = require('node:fs');
const path = require('node:path');
const esbuild = require('esbuild');
const { compilePage } = require('./compile-page.cjs');

const root = path.resolve(__dirname, '../..');
const manifest = JSON.parse(fs.readFileSync(path.join(root, 'package.json'), 'utf8'));

/** Programs that are not commands. */
const SERVICES = {
  daemon: 'daemon/main.ts',
  'recall-worker': 'lib/recall/worker.ts',
  'recall-indexer': 'lib/recall/index/thread.ts',
  reaper: 'lib/engines/process/reaper.ts',
  welcome: 'lib/commands/welcome/main.ts',
};

/** The daemon never has fastify load these, and a program's source stays in its memory. */
const UNUSED_BY_FASTIFY = [
  '@fastify/ajv-compiler',
  '@fastify/fast-json-stringify-compiler',
  'light-my-request',
  'pino',
];

/** @type {esbuild.BuildOptions} */
const NODE_PROGRAM = {
  absWorkingDir: root,
  bundle: true,
  platform: 'node',
  format: 'cjs',
  target: 'node20',
  // Reading the source is a good part of a command's start. Names stay, for stack traces and profiles.
  minifyWhitespace: true,
  minifySyntax: true,
  legalComments: 'none',
  // Of blessed, the screen is bundled. Its main module, which finds its widgets by name, is never loaded.
  external: [
    'sqlite3',
    require.resolve('blessed'),
    'blessed/usr/*',
    'bufferutil',
    'utf-8-validate',
    ...UNUSED_BY_FASTIFY,
  ],
  // Its main module cannot be bundled, and Node cannot load this one.
  alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' },
  // A script run by the launcher has `require` but no `import()`.
  supported: { 'dynamic-import': false },
  logLevel: 'error',
};

/**
 * Compiles beside `output` and then renames, so that no command sees half a build.
 * @param {string} output
 * @param {{ replace: boolean }} options
 */
function compile(output, { replace }) {
  const staging = `${output}.${process.pid}`;
  try {
    compilePrograms(staging);
    compilePage(path.join(staging, 'page'));
    if (replace) fs.rmSync(output, { recursive: true, force: true });
    fs.renameSync(staging, output);
  } catch (error) {
    // Another command may have got there first.
    if (replace || !fs.existsSync(output)) throw error;
  } finally {
    fs.rmSync(staging, { recursive: true, force: true });
  }
}

/** @param {string} outdir */
function compilePrograms(outdir) {
  const compiled = Date.now();
  const define = {
    OCT_BUILD: JSON.stringify({ version: manifest.version, compiled }),
    'import.meta.dirname': '__dirname',
    'import.meta.filename': '__filename',
    'import.meta.url': '__filename',
  };
  /** @param {esbuild.BuildOptions} options */
  const bundle = (options) => {
    for (const { path: file, text } of esbuild.buildSync({ ...NODE_PROGRAM, ...options, define, write: false })
      .outputFiles) {
      fs.writeFileSync(file, `(function (require, __dirname, __filename) {${toAscii(text)}})//${compiled}`);
    }
  };
  fs.mkdirSync(outdir, { recursive: true });
  bundle({ entryPoints: SERVICES, outdir });
  for (const name of Object.keys(manifest.bin)) {
    const contents = `import { command } from './${name}.js'; import { run } from './shell/run.js'; run(command);`;
    bundle({
      stdin: { contents, resolveDir: path.join(root, 'lib/commands') },
      outfile: path.join(outdir, `${name}.js`),
    });
  }
}

/**
 * esbuild escapes all but regular expressions, and one such character doubles the memory that a source takes.
 * @param {string} source
 */
function toAscii(source) {
  return source.replace(/[^\0-\x7f]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

module.exports = { compile };
if (require.main === module) compile(path.join(root, 'dist'), { replace: true });
