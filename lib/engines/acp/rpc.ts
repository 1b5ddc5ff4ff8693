import { asObject, asString, type Json } from '../../protocol/json.js';
import { apiErrorMessage } from '../api-error.js';

export const RPC_CODES = { authenticationRequired: -32_000, notFound: -32_002, unknownMethod: -32_601 };

/** An error that the agent gave in answer to a request. */
export class RpcError extends Error {
  readonly code: unknown;

  constructor({ code, message, data }: Json) {
    const details = asString(data) || asString(asObject(data).details);
    super([apiErrorMessage(asString(message)), details].filter(Boolean).join(': ') || 'The agent refused the request.');
    this.code = code;
  }
}

/** The client's side of a JSON-RPC connection. */
export class Rpc {
  readonly #write: (record: object) => void;
  readonly #pending = new Map<unknown, { resolve(result: Json): void; reject(error: RpcError): void }>();
  #calls = 0;

  constructor(write: (record: object) => void) {
    this.#write = (record) => write({ jsonrpc: '2.0', ...record });
  }

  call(method: string, params: Json): Promise<Json> {
    const id = ++this.#calls;
    return new Promise((resolve, reject) => {
      this.#pending.set(id, { resolve, reject });
      this.#write({ id, method, params });
    });
  }

  notify(method: string, params: Json): void {
    this.#write({ method, params });
  }

  respond(id: unknown, result: Json): void {
    this.#write({ id, result });
  }

  refuse(id: unknown): void {
    this.#write({ id, error: { code: RPC_CODES.unknownMethod, message: 'Method not found' } });
  }

  /** Handles a response, which is a record with no method. */
  settle({ id, result, error }: Json): void {
    const pending = this.#pending.get(id);
    this.#pending.delete(id);
    if (error) pending?.reject(new RpcError(asObject(error)));
    else pending?.resolve(asObject(result));
  }
}
