// What the page and its service worker must agree on.

/** Each version of the page has one cache, whose name is this prefix and the version. */
export const CACHE_PREFIX = 'oct-page-';

/** The worker tells the page that a session's notification was shown or tapped. */
export interface WorkerMessage {
  type: 'notified' | 'tapped';
  session: string;
}
