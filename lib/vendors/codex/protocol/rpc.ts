import { asObject, asString, type Json } from '../../../protocol/json.js';
import type { DriverIo } from '../../../engines/cli/driver.js';

type Settle = (result: Json, error?: string) => void;

/** A JSON-RPC client for the app-server. It uses callbacks so that replies and notifications are handled in order. */
export class Rpc {
  readonly #io: Pick<DriverIo, 'write'>;
  readonly #pending = new Map<unknown, Settle>();
  #calls = 0;

  constructor(io: Pick<DriverIo, 'write'>) {
    this.#io = io;
  }

  call(method: string, params: Json, settle: Settle = () => {}): void {
    const id = ++this.#calls;
    this.#pending.set(id, settle);
    this.#io.write({ id, method, params });
  }

  notify(method: string): void {
    this.#io.write({ method });
  }

  /** Handles a response, which is a record with no method. The server's own requests may reuse the same ids. */
  settle({ id, result, error }: Json): void {
    const settle = this.#pending.get(id);
    this.#pending.delete(id);
    settle?.(asObject(result), error ? asString(asObject(error).message) || 'Codex refused the request.' : undefined);
  }
}
