// Codex resumes a thread on the model that it last used, so a return to the default must name the default.
import type { Resume } from '../../../engines/engine.js';
import { asObjects, asString } from '../../../protocol/json.js';
import { inquireOfCodex } from './inquiry.js';
import type { Rpc } from './rpc.js';
import type { UserSettings } from './settings.js';

export function findDefaultModel(rpc: Rpc, user: UserSettings, found: (model: string | undefined) => void): void {
  const configured = asString(user.effective.model);
  if (configured) return found(configured);
  rpc.call('model/list', {}, ({ data }) =>
    found(asString(asObjects(data).find(({ isDefault }) => isDefault)?.model) || undefined),
  );
}

/** Starts an app-server only to ask for the default model. Gives undefined if the server does not answer. */
export function askDefaultModel(resume: Resume): Promise<string | undefined> {
  const asking = inquireOfCodex<string | undefined>(resume, (rpc, user, io) =>
    findDefaultModel(rpc, user, (model) => io.finish(model)),
  );
  return asking.catch(() => undefined);
}
