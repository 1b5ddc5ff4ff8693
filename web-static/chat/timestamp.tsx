import type { VNode } from 'preact';

const CLOCK = new Intl.DateTimeFormat(undefined, { timeStyle: 'short' });
const CALENDAR = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });

export function Timestamp({ time }: { time: string }): VNode | null {
  const date = new Date(time);
  // An adopted message has whatever time its transcript gave it.
  if (Number.isNaN(date.getTime())) return null;
  const today = date.toDateString() === new Date().toDateString();
  return <time dateTime={time}>{(today ? CLOCK : CALENDAR).format(date)}</time>;
}
