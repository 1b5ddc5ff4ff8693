// The recorded homes of OpenCode, Gemini CLI, Copilot CLI and pi, put into a sandbox.
import fs from 'node:fs';
import path from 'node:path';
import sqlite3 from 'sqlite3';
import type { Sandbox } from '../support/sandbox.js';

const FIXTURES = path.resolve(import.meta.dirname, '../../fixtures/agents');
const HOMES = { opencode: '.local/share/opencode', gemini: '.gemini', copilot: '.copilot', pi: '.pi/agent' };

export const RECORDED = {
  opencode: { tools: 'ses_d1f3b6586ffebUsWDguKkauqqA', compact: 'ses_d1f3b187effe3ZwIMd88kO022G' },
  gemini: { tools: 'bdaaead1-afb3-4229-8271-c631fd3ffbf3', compact: 'f99ecca2-5cd1-4300-980e-c5f4c00a732b' },
  copilot: { tools: '011aebf7-47ee-4d2b-a620-23825260ba5a', compact: 'e120660a-ebc2-4ceb-9b8a-b2c667dcd9e2' },
  pi: { tools: '01a2e0bd-9f86-7853-a843-a495ad58aa65', compact: '01a2e0bd-9f86-7853-a843-a495ad58aa65' },
};

export const homeOf = (sandbox: Sandbox, vendor: keyof typeof HOMES) => path.join(sandbox.home, HOMES[vendor]);

/** Opens a database for writing, as OpenCode does. */
export async function openDatabase(file: string) {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  const database = new sqlite3.Database(file);
  const run = (sql: string) =>
    new Promise<void>((resolve, reject) => database.exec(sql, (error) => (error ? reject(error) : resolve())));
  await run('PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF');
  return { run, close: () => new Promise((resolve) => database.close(resolve)) };
}

/** Returns OpenCode's database, which stays open. The recordings' temporary files are in the sandbox's `temporary`. */
export async function installRecordings(sandbox: Sandbox) {
  for (const vendor of Object.keys(HOMES) as (keyof typeof HOMES)[]) {
    const folder = path.join(FIXTURES, vendor);
    for (const name of fs.readdirSync(folder, { recursive: true, encoding: 'utf8' })) {
      if (name.endsWith('.sql') || !fs.statSync(path.join(folder, name)).isFile()) continue;
      const text = fs.readFileSync(path.join(folder, name), 'utf8');
      const moved = text.replaceAll('/srv/demo/tmp/', `${sandbox.root}/temporary/`);
      sandbox.write(path.join(homeOf(sandbox, vendor), name), moved);
    }
  }
  const database = await openDatabase(path.join(homeOf(sandbox, 'opencode'), 'opencode.db'));
  sandbox.onClose(database.close);
  for (const name of ['tools', 'terminal']) {
    const sql = fs.readFileSync(path.join(FIXTURES, `opencode/${name}.sql`), 'utf8');
    await database.run(
      sql
        .replace(/^CREATE (TABLE|(?:UNIQUE )?INDEX) /gm, 'CREATE $1 IF NOT EXISTS ')
        .replace(/^INSERT /gm, 'INSERT OR IGNORE '),
    );
  }
  return database;
}
