// Bundles the web chat into static files, and writes a gzipped copy beside each.
const { createHash } = require('node:crypto');
const fs = require('node:fs');
const path = require('node:path');
const { gzipSync } = require('node:zlib');
const esbuild = require('esbuild');

const source = path.resolve(__dirname, '../../web-static');

/** @param {string} outdir */
function compilePage(outdir) {
  const { outputFiles, metafile } = esbuild.buildSync({
    absWorkingDir: source,
    entryPoints: ['main.tsx', 'style.css', 'icon.svg', 'icons/app192.png', 'icons/app512.png'],
    // The name holds a hash of the content, so a browser may cache the file forever.
    entryNames: 'assets/[name]-[hash]',
    chunkNames: 'assets/[name]-[hash]',
    loader: { '.svg': 'copy', '.png': 'copy' },
    outdir,
    write: false,
    metafile: true,
    bundle: true,
    splitting: true,
    format: 'esm',
    target: 'es2023',
    jsx: 'automatic',
    jsxImportSource: 'preact',
    minify: true,
    logLevel: 'error',
  });
  const assets = outputFiles.map((file) => `assets/${path.basename(file.path)}`);
  /** @param {string} text */
  const withHashes = (text) =>
    text.replace(/(assets\/\w+)\.\w+/g, (_, stem) => assets.find((name) => name.startsWith(`${stem}-`)) ?? stem);
  /** @param {string} name */
  const read = (name) => withHashes(fs.readFileSync(path.join(source, name), 'utf8'));
  const [html, manifest] = [read('index.html'), read('manifest.webmanifest')];
  const version = createHash('sha256').update(html).update(manifest).digest('hex').slice(0, 16);
  const linked = assets.filter((name) => html.includes(name));
  const files = [...linked, ...staticImports(metafile, linked)];
  const named = Object.entries({
    'index.html': html.replace('name="oct-version" content="', `$&${version}`),
    'manifest.webmanifest': manifest,
    'version.json': JSON.stringify({ version }),
    'service-worker.js': compileWorker({ version, files, icon: withHashes('assets/app192.png') }),
  }).map(([name, contents]) => ({ path: path.join(outdir, name), contents }));
  fs.mkdirSync(path.join(outdir, 'assets'), { recursive: true });
  for (const file of [...outputFiles, ...named]) {
    fs.writeFileSync(file.path, file.contents);
    fs.writeFileSync(`${file.path}.gz`, gzipSync(file.contents, { level: 9 }));
  }
}

/**
 * Lists the chunks that these assets need in order to start. The service worker caches other chunks on first use.
 * @param {esbuild.Metafile} metafile
 * @param {string[]} assets
 */
function staticImports({ outputs }, assets) {
  const entries = Object.keys(outputs).filter((file) => assets.includes(`assets/${path.basename(file)}`));
  const needed = new Set(entries);
  for (const file of needed)
    for (const { kind, path: chunk } of outputs[file]?.imports ?? [])
      if (kind === 'import-statement') needed.add(chunk);
  return [...needed].slice(entries.length).map((file) => `assets/${path.basename(file)}`);
}

/** @param {{ version: string, files: string[], icon: string }} page */
function compileWorker(page) {
  const { outputFiles } = esbuild.buildSync({
    absWorkingDir: source,
    entryPoints: ['worker/service-worker.ts'],
    define: { OCT_PAGE: JSON.stringify(page) },
    write: false,
    bundle: true,
    target: 'es2023',
    minify: true,
    logLevel: 'error',
  });
  return outputFiles.map(({ text }) => text).join('');
}

module.exports = { compilePage };
