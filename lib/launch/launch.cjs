// Runs a compiled program from a V8 code cache, which keeps a command's start close to that of a bare Node.
const fs = require('node:fs');
const path = require('node:path');
const { Script } = require('node:vm');

const root = path.resolve(__dirname, '../..');

/** @param {string} name */
function launch(name) {
  const shipped = `${root}/dist/${name}.js`;
  const file = fs.existsSync(shipped) ? shipped : compileOnce(name, shipped);
  const source = fs.readFileSync(file, 'utf8');
  // V8 checks only the length of the source, so the name must tell builds apart. A program ends in its build's time.
  const cacheName = `${name}.${process.version}.${source.slice(source.lastIndexOf('/') + 1)}.cache`;
  const beside = `${path.dirname(file)}/${cacheName}`;
  const cachedData = readIfPresent(beside) ?? readIfPresent(userCache(cacheName));
  const script = new Script(source, { filename: file, cachedData });
  if ((!cachedData || script.cachedDataRejected) && !process.argv.includes('--help')) {
    // Saved late, so that it holds the functions that an ordinary run compiles on demand.
    const save = () => {
      process.off('exit', save);
      writeFirst([beside, userCache(cacheName)], script.createCachedData());
    };
    process.once('exit', save);
    setTimeout(save, 1000).unref();
  }
  script.runInThisContext()(require, __dirname, file);
}

/**
 * An installation from git has no compiled programs, and its folder may not be the user's to write.
 * @param {string} name
 * @param {string} shipped
 */
function compileOnce(name, shipped) {
  const file = isWritable(root) ? shipped : userCache('dist', `${name}.js`);
  try {
    if (!fs.existsSync(file)) require('./compile.cjs').compile(path.dirname(file), { replace: false });
  } catch (error) {
    const [cause] = String(error).split('\n');
    console.error(`${name}: oct cannot compile itself (${cause}); run "npm start" in ${root}, or install it again.`);
    process.exit(1);
  }
  return file;
}

/** A folder of the user's that belongs to this installation, as it is now. @param {string[]} names */
function userCache(...names) {
  const { ino, ctimeMs } = fs.statSync(root);
  const home = process.env.XDG_CACHE_HOME || path.join(process.env.HOME || require('node:os').homedir(), '.cache');
  return path.join(home, 'oct', `${ino}-${Math.round(ctimeMs)}`, ...names);
}

/** @param {string} folder */
function isWritable(folder) {
  try {
    fs.accessSync(folder, fs.constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

/** @param {string} file */
function readIfPresent(file) {
  return fs.existsSync(file) ? fs.readFileSync(file) : undefined;
}

/** @param {string[]} files @param {Buffer} data */
function writeFirst(files, data) {
  for (const file of files) {
    try {
      fs.mkdirSync(path.dirname(file), { recursive: true });
      fs.writeFileSync(`${file}.${process.pid}`, data);
      fs.renameSync(`${file}.${process.pid}`, file);
      return;
    } catch {
      // The cache only saves time.
    }
  }
}

module.exports = launch;
if (require.main === module) launch(String(process.argv.splice(2, 1)[0]));
