import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import type { Vendor } from '../../lib/protocol/sessions.js';

const PINNED = {
  '@anthropic-ai/claude-code': '2.1.358',
  '@openai/codex': '0.177.4',
  'opencode-ai': '1.19.5',
  '@google/gemini-cli': '0.72.0',
  '@github/copilot': '1.0.102',
  '@earendil-works/pi-coding-agent': '0.74.2',
};

/** The vendor CLIs are over a gigabyte and no dependency of oct, so they have a folder of their own. */
const folder = path.resolve(import.meta.dirname, '../../.vendors');

export const vendorBin = path.join(folder, 'node_modules/.bin');

export function vendorExecutable(vendor: Vendor): string {
  return path.join(vendorBin, vendor);
}

/** Installs the pinned vendor CLIs, unless they are there. */
export function installVendors(): void {
  if (Object.entries(PINNED).every(([name, version]) => installedVersion(name) === version)) return;
  console.error(`Installing the pinned vendor CLIs into ${folder}.`);
  mkdirSync(folder, { recursive: true });
  const allowScripts = { '@anthropic-ai/claude-code': true, 'opencode-ai': true };
  writeFileSync(path.join(folder, 'package.json'), JSON.stringify({ dependencies: PINNED, allowScripts }));
  execFileSync('npm', ['install', '--prefix', folder, '--no-audit', '--no-fund', '--loglevel=error'], {
    cwd: folder,
    stdio: ['ignore', 2, 2],
  });
}

function installedVersion(name: string): string | undefined {
  const manifest = path.join(folder, 'node_modules', name, 'package.json');
  return existsSync(manifest) ? JSON.parse(readFileSync(manifest, 'utf8')).version : undefined;
}
