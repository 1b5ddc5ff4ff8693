import { useEffect, useState } from 'preact/hooks';
import { messageOf } from '../../lib/protocol/errors.js';

interface Requested<Value> {
  /** While `pending` is true, this is still the result of the previous request. */
  value?: Value;
  error?: string;
  pending: boolean;
}

/** Runs `ask` whenever `inputs` change, and cancels the previous request so that its response is ignored. */
export function useRequest<Value>(ask: (signal: AbortSignal) => Promise<Value>, inputs: unknown[]): Requested<Value> {
  const [requested, setRequested] = useState<Requested<Value>>({ pending: true });
  useEffect(() => {
    const control = new AbortController();
    const settle = (outcome: Requested<Value>): void => {
      if (!control.signal.aborted) setRequested(outcome);
    };
    setRequested(({ value }) => ({ value, pending: true }));
    ask(control.signal).then(
      (value) => settle({ value, pending: false }),
      (error: unknown) => settle({ error: messageOf(error), pending: false }),
    );
    return () => control.abort();
  }, inputs);
  return requested;
}
