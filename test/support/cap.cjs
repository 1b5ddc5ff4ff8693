// Limits memory and CPU time in fuzz tests. A separate thread checks them, so it can end a loop that never yields.
// It counts buffers, which a heap limit would miss. It measures CPU time, so a busy machine does not trigger it.
const { writeSync } = require('node:fs');
const { isMainThread, Worker, workerData } = require('node:worker_threads');

const WATCH_MS = 10;

function used() {
  const { user, system } = process.cpuUsage();
  return { megabytes: process.memoryUsage.rss() / 2 ** 20, seconds: (user + system) / 1e6 };
}

/**
 * Kills this process once its usage has grown by the given amounts. Garbage counts, so allow twice the usual memory.
 */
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
