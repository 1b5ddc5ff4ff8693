import { useEffect, useState } from 'preact/hooks';

/** Returns the current time, and redraws the component every `everyMs`. */
export function useNow(everyMs: number): number {
  const [, redraw] = useState({});
  useEffect(() => {
    const timer = setInterval(() => redraw({}), everyMs);
    return () => clearInterval(timer);
  }, [everyMs]);
  return Date.now();
}
