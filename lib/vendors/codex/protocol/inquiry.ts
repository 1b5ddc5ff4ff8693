import { inquire, type InquiryIo } from '../../../engines/cli/inquire.js';
import type { Inquiry } from '../../../engines/engine.js';
import { Rpc } from './rpc.js';
import { initialize, type UserSettings } from './settings.js';

/** Starts an app-server for one exchange. `ask` is called once the server has been greeted. */
export function inquireOfCodex<Answer>(
  inquiry: Inquiry,
  ask: (rpc: Rpc, user: UserSettings, io: InquiryIo<Answer>) => void,
): Promise<Answer> {
  return inquire<Answer>(inquiry, [...(inquiry.config.args ?? []), 'app-server'], (io) => {
    const rpc = new Rpc(io);
    initialize(
      rpc,
      inquiry.cwd,
      (user) => ask(rpc, user, io),
      (error) => io.fail(error),
    );
    return (record) => {
      if (record.method === undefined) rpc.settle(record);
    };
  });
}
