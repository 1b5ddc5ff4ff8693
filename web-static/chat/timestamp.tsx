import type { VNode } from 'preact';

const CLOCK = new Intl.DateTimeFormat(undefined, { timeStyle: 'short' });
const CALENDAR = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });

export function Timestamp({ time }: { time: string }): VNode | null {
  const date = new Date(time);
  // A message imported from a vendor's transcript may have an invalid timestamp.
  if (Number.isNaN(date.getTime())) return null;
  const today = date.toDateString() === new Date().toDateString();
  return <time dateTime={time}>{(today ? CLOCK : CALENDAR).format(date)}</time>;
}
