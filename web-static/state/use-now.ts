import { useEffect, useState } from 'preact/hooks';

/** The time, for a component that must be drawn again as it passes. */
export function useNow(everyMs: number): number {
  const [, redraw] = useState({});
  useEffect(() => {
    const timer = setInterval(() => redraw({}), everyMs);
    return () => clearInterval(timer);
  }, [everyMs]);
  return Date.now();
}
