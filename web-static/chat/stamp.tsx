import type { VNode } from 'preact';

const CLOCK = new Intl.DateTimeFormat(undefined, { timeStyle: 'short' });
const CALENDAR = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });

export function Stamp({ time }: { time: string }): VNode {
  const date = new Date(time);
  const today = date.toDateString() === new Date().toDateString();
  return <time dateTime={time}>{(today ? CLOCK : CALENDAR).format(date)}</time>;
}
