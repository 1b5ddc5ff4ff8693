import { useEffect, useState } from 'preact/hooks';
import { hasCode, messageOf } from '../../lib/protocol/errors.js';
import { reconnected } from './view.js';

interface Requested<Value> {
  /** While `pending` is true, this is still the result of the previous request. */
  value?: Value;
  error?: string;
  pending: boolean;
}

/**
 * Runs `ask` whenever `inputs` change, and cancels the previous request so that its response is ignored. If the
 * connection is lost, the last value stays, and the request is repeated once the connection is back.
 */
export function useRequest<Value>(ask: (signal: AbortSignal) => Promise<Value>, inputs: unknown[]): Requested<Value> {
  const [requested, setRequested] = useState<Requested<Value>>({ pending: true });
  const [retries, setRetries] = useState(0);
  useEffect(() => {
    const connection = reconnected.peek();
    let stopWaiting: (() => void) | undefined;
    const control = new AbortController();
    const fail = (error: unknown): void => {
      if (control.signal.aborted) return;
      const isOffline = hasCode(error, 'no_daemon');
      setRequested(({ value }) => ({ value: isOffline ? value : undefined, error: messageOf(error), pending: false }));
      if (isOffline) stopWaiting = reconnected.subscribe((now) => now === connection || setRetries(retries + 1));
    };
    setRequested(({ value }) => ({ value, pending: true }));
    ask(control.signal).then((value) => control.signal.aborted || setRequested({ value, pending: false }), fail);
    return () => {
      control.abort();
      stopWaiting?.();
    };
  }, [...inputs, retries]);
  return requested;
}
