import fs from 'node:fs';
import path from 'node:path';
import { connect } from '../../client/connect.js';
import { packageRoot } from '../../config/installation.js';
import { octPaths } from '../../config/paths.js';
import type { Environment, Session } from '../../protocol/sessions.js';
import { DESCRIPTORS } from '../../vendors/descriptors.js';

export const SAMPLE_CONVERSATION = '5a3b1e00-0c70-4d2e-9a41-7f6c2d8e90b5';

const TIMESTAMP = /(?<="timestamp":")[^"]+/g;

/** Adopts the sample conversation as a session in `workspace`, or returns the session that already has it. */
export async function adoptSample(env: Environment, workspace: string): Promise<Session> {
  // The sample is put in a separate vendor home, so that it never appears among the user's own conversations.
  const home = octPaths(env).sample;
  copySample(path.join(home, 'projects/-srv-shop', `${SAMPLE_CONVERSATION}.jsonl`));
  const { channel } = await connect({ env: { ...env, [DESCRIPTORS.claude.homeVariable]: home } });
  const params = { conversation: SAMPLE_CONVERSATION, name: 'sample', cwd: workspace, env };
  return channel.request('session.adopt', params).finally(() => channel.close());
}

/** Shifts the timestamps so that the sample ends now, and filters such as `--since 2h` find something. */
function copySample(file: string): void {
  if (fs.existsSync(file)) return;
  const transcript = fs.readFileSync(path.join(packageRoot, 'fixtures/sample/conversation.jsonl'), 'utf8');
  const shift = Date.now() - Date.parse(transcript.match(TIMESTAMP)!.at(-1)!);
  const temporary = `${file}.${process.pid}`;
  fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
  fs.writeFileSync(
    temporary,
    transcript.replace(TIMESTAMP, (time) => new Date(Date.parse(time) + shift).toISOString()),
  );
  fs.renameSync(temporary, file);
}
