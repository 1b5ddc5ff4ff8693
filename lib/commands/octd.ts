import { createRequire } from 'node:module';
import type { Client } from '../client/connect.js';
import { launcherPath } from '../config/installation.js';
import { hasCode } from '../protocol/errors.js';
import { defineCommand, type CommandGroup } from './shell/command.js';
import { reachDaemon } from './shell/daemon.js';
import { OUTPUT_OPTIONS, URL_OPTION } from './shell/options.js';
import { print, printRecord, tell } from './shell/output.js';

const options = { json: OUTPUT_OPTIONS.json, ...URL_OPTION };

async function printStatus({ channel }: Client, json: boolean | undefined): Promise<void> {
  const status = await channel.request('daemon.status', {});
  if (json) printRecord(status);
  else print(`octd ${status.version}, pid ${status.pid}, on ${status.socket} and ${status.url}`);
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
      async run({ url }) {
        const client = await reachDaemon({ url, start: false }).catch((error: unknown) => {
          if (url !== undefined || !hasCode(error, 'no_daemon')) throw error;
        });
        if (!client) return tell('The daemon is not running.');
        await client.channel.request('daemon.stop', {});
        // Connections stay open to the last, so this is the daemon's exit.
        await client.channel.closed;
      },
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
