import { useEffect, useState } from 'preact/hooks';

/** A number that rises whenever the window gets the focus, and every `intervalMs` while the tab is visible. */
export function useVisits(intervalMs: number): number {
  const [visits, setVisits] = useState(0);
  useEffect(() => {
    const visit = (): void => {
      if (!document.hidden) setVisits((count) => count + 1);
    };
    const timer = setInterval(visit, intervalMs);
    addEventListener('focus', visit);
    return () => {
      clearInterval(timer);
      removeEventListener('focus', visit);
    };
  }, []);
  return visits;
}
