// Every feature through every interface, in a small session and a large one. The agent answers at once.
import { setTimeout as sleep } from 'node:timers/promises';
import { LIMITS } from '../../lib/protocol/limits.js';
import { Sandbox } from '../support/sandbox.js';
import { commands } from './interfaces/commands.js';
import type { Driver, Feature } from './interfaces/driver.js';
import { FEATURES, SLOW_FEATURES } from './interfaces/features.js';
import { page } from './interfaces/page.js';
import { http, mcp, socket, webSocket } from './interfaces/protocol.js';
import { REST_MS, setStage, type Size, type Stage } from './interfaces/stage.js';
import { terminal } from './interfaces/terminal.js';
import { type BenchOptions, median, report, round } from './measure.js';
import { Prose } from './prose.js';

const INTERFACES = { command: commands, socket, WebSocket: webSocket, HTTP: http, MCP: mcp, page, TUI: terminal };
const SMALL: Size = { messages: 100, transcript: 1e6, message: 40, file: 20_000, sessions: 5, secret: 40 };
const LARGE: Size = {
  messages: 100_000,
  transcript: 200e6,
  message: 200_000,
  file: LIMITS.attachmentBytes,
  sessions: 2000,
  secret: 3000,
};

export async function run({ quick, seed, only }: BenchOptions) {
  const features = (Object.keys(FEATURES) as Feature[]).filter((feature) => only?.includes(feature) ?? true);
  for (const size of quick ? [SMALL] : [SMALL, LARGE]) {
    const sandbox = new Sandbox();
    try {
      await timeAll(await setStage(sandbox, size, new Prose(seed)), features, quick ? 2 : 7);
    } finally {
      await sandbox.close();
    }
  }
}

async function timeAll(stage: Stage, features: Feature[], rounds: number) {
  const cells = new Map(features.map((feature) => [feature, [] as string[]]));
  for (const [name, open] of Object.entries(INTERFACES)) {
    await stage.say();
    const driver = await open(stage);
    for (const feature of features.filter((each) => driver[each])) {
      const times = [];
      for (let left = SLOW_FEATURES.includes(feature) ? 3 : rounds; left > 0; left--) {
        await sleep(REST_MS);
        times.push(await FEATURES[feature](driver as Required<Driver>, stage, stage.newMark()));
        await driver.tidy?.(feature);
      }
      cells.get(feature)!.push(`${name} ${round(median(times))}`);
    }
    await driver.close?.();
  }
  for (const [feature, times] of cells) report(`${stage.size.messages} messages: ${feature}`, `${times.join(', ')} ms`);
}
