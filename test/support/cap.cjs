// A cap on memory and processor time, for fuzz tests. A thread keeps watch, so it also ends a loop that never yields,
// and counts buffers, which a limit on the heap would miss. A loaded machine does not use it up.
const { writeSync } = require('node:fs');
const { isMainThread, Worker, workerData } = require('node:worker_threads');

const WATCH_MS = 10;

function used() {
  const { user, system } = process.cpuUsage();
  return { megabytes: process.memoryUsage.rss() / 2 ** 20, seconds: (user + system) / 1e6 };
}

/** Kills this process once it has used that much more than it has now. Garbage counts, so allow twice the usual. */
function capThisProcess(megabytes, seconds) {
  const cap = { megabytes, seconds };
  new Worker(__filename, { workerData: { cap, before: used() }, execArgv: [], env: {} }).unref();
}

/** Variables that put every Node process started with them under a cap. */
function cappedEnvironment(megabytes, seconds) {
  return { NODE_OPTIONS: `--require ${JSON.stringify(__filename)}`, TEST_CAP: `${megabytes} ${seconds}` };
}

function watch({ cap, before }) {
  const now = used();
  const passed = Object.keys(cap).find((unit) => now[unit] - before[unit] > cap[unit]);
  if (!passed) return;
  writeSync(2, `Killed at the cap of ${cap[passed]} ${passed}.\n`);
  process.kill(process.pid, 'SIGKILL');
}

if (workerData?.cap) setInterval(watch, WATCH_MS, workerData);
else if (isMainThread && process.env.TEST_CAP) capThisProcess(...process.env.TEST_CAP.split(' ').map(Number));

module.exports = { capThisProcess, cappedEnvironment };
