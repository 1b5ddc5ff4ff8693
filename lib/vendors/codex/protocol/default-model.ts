// Codex resumes a thread on the model that it last used, so a return to the default must name the default.
import { createInterface } from 'node:readline';
import type { Resume } from '../../../engines/engine.js';
import { startChild } from '../../../engines/process/child.js';
import { asObject, asObjects, asString, parseJson } from '../../../protocol/json.js';
import { Rpc } from './rpc.js';
import { initialize, type UserSettings } from './settings.js';

const ANSWER_MS = 15_000;

export function findDefaultModel(rpc: Rpc, user: UserSettings, found: (model: string | undefined) => void): void {
  const configured = asString(user.effective.model);
  if (configured) return found(configured);
  rpc.call('model/list', {}, ({ data }) =>
    found(asString(asObjects(data).find(({ isDefault }) => isDefault)?.model) || undefined),
  );
}

/** Starts an app-server only to ask for the default model. Gives undefined if the server does not answer. */
export async function askDefaultModel(resume: Resume): Promise<string | undefined> {
  const server = startChild(resume, [...(resume.config.args ?? []), 'app-server'], () => {});
  const deadline = setTimeout(() => server.kill(), ANSWER_MS);
  const rpc = new Rpc({ write: (record) => server.stdin.write(`${JSON.stringify(record)}\n`) });
  let model: string | undefined;
  const finish = (found?: string): void => {
    model = found;
    server.kill();
  };
  initialize(
    rpc,
    resume.cwd,
    (user) => findDefaultModel(rpc, user, finish),
    () => finish(),
  );
  createInterface(server.stdout).on('line', (line) => {
    const record = asObject(parseJson(line));
    if (record.method === undefined) rpc.settle(record);
  });
  await server.ended;
  clearTimeout(deadline);
  return model;
}
