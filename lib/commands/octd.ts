import { createRequire } from 'node:module';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '../client/connect.js';
import { launcherPath } from '../config/installation.js';
import { octPaths } from '../config/paths.js';
import { hasCode } from '../protocol/errors.js';
import { defineCommand, type CommandGroup } from './shell/command.js';
import { reachDaemon } from './shell/daemon.js';
import { OUTPUT_OPTIONS, URL_OPTION } from './shell/options.js';
import { print, printRecord, tell } from './shell/output.js';

/** A daemon that has not answered by then is ended by signals, which takes at most the grace and two seconds more. */
const ANSWER_MS = 3000;
const GRACE_MS = 7000;
/** Longer than a daemon allows itself for stopping. */
const SHUTDOWN_MS = 20_000;

const options = { json: OUTPUT_OPTIONS.json, ...URL_OPTION };

async function printStatus({ channel }: Client, json: boolean | undefined): Promise<void> {
  const status = await channel.request('daemon.status', {});
  if (json) printRecord(status);
  else print(`octd ${status.version}, pid ${status.pid}, on ${status.socket} and ${status.url}`);
}

/** Resolves once the daemon has agreed to stop. Its connections stay open until it exits. */
async function askToStop(url?: string): Promise<Client> {
  const client = await reachDaemon({ url, start: false });
  await client.channel.request('daemon.stop', {});
  return client;
}

async function stopRemote(url: string | undefined): Promise<void> {
  await (
    await askToStop(url)
  ).channel.closed;
}

async function stopLocal(): Promise<void> {
  const asking = askToStop().catch((error: unknown) => {
    if (!hasCode(error, 'no_daemon')) throw error;
  });
  const client = await Promise.race([asking, sleep(ANSWER_MS)]);
  if (client && (await Promise.race([client.channel.closed.then(() => true), sleep(SHUTDOWN_MS, false)]))) return;
  const { endDaemon } = await import('../maintenance/end-daemon.js');
  if (await endDaemon(octPaths(), client ? 0 : GRACE_MS)) return tell('The daemon did not answer, and was ended.');
  // It may have been slow, and have stopped by now. One whose process is not known gets the time that any request does.
  const late = await asking;
  if (late) await late.channel.closed;
  else tell('The daemon is not running.');
}

export const command: CommandGroup = {
  name: 'octd',
  summary: "Start, stop or check oct's daemon",
  verbs: [
    defineCommand({
      name: 'start',
      summary: 'Start it in the background, unless it runs',
      options,
      run: async ({ url, json }) => printStatus(await reachDaemon({ url }), json),
    }),
    defineCommand({
      name: 'stop',
      summary: 'Stop it, and the turns that are running',
      options: URL_OPTION,
      run: ({ url }) => ((url ?? process.env.OCT_URL) ? stopRemote(url) : stopLocal()),
    }),
    defineCommand({
      name: 'status',
      summary: 'Say whether it runs, and where',
      options,
      run: async ({ url, json }) => printStatus(await reachDaemon({ url, start: false }), json),
    }),
    defineCommand({
      name: 'run',
      summary: 'Run it in the foreground',
      options: {},
      run() {
        // The daemon is a program of its own, and ends the process itself.
        process.removeAllListeners('uncaughtException');
        (createRequire(launcherPath)(launcherPath) as (program: string) => void)('daemon');
        return new Promise(() => {});
      },
    }),
  ],
};
