// Bundles the web chat into static files, and writes a gzipped copy beside each.
const fs = require('node:fs');
const path = require('node:path');
const { gzipSync } = require('node:zlib');
const esbuild = require('esbuild');

const source = path.resolve(__dirname, '../../web-static');

/** @param {string} outdir */
function compilePage(outdir) {
  const { outputFiles } = esbuild.buildSync({
    absWorkingDir: source,
    entryPoints: ['main.tsx', 'style.css', 'icon.svg'],
    // The name holds a hash of the content, so a browser may cache the file forever.
    entryNames: 'assets/[name]-[hash]',
    chunkNames: 'assets/[name]-[hash]',
    loader: { '.svg': 'copy' },
    outdir,
    write: false,
    bundle: true,
    splitting: true,
    format: 'esm',
    target: 'es2023',
    jsx: 'automatic',
    jsxImportSource: 'preact',
    minify: true,
    logLevel: 'error',
  });
  const assets = outputFiles.map((file) => path.basename(file.path));
  const html = fs
    .readFileSync(path.join(source, 'index.html'), 'utf8')
    .replace(/assets\/(\w+)\.\w+/g, (_, stem) => `assets/${assets.find((name) => name.startsWith(`${stem}-`))}`);
  fs.mkdirSync(path.join(outdir, 'assets'), { recursive: true });
  for (const file of [...outputFiles, { path: path.join(outdir, 'index.html'), contents: html }]) {
    fs.writeFileSync(file.path, file.contents);
    fs.writeFileSync(`${file.path}.gz`, gzipSync(file.contents, { level: 9 }));
  }
}

module.exports = { compilePage };
