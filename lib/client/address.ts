/** Where the daemon at a `--url` has its page, ending in a slash. People give that, or its WebSocket's address. */
export function pageAddress(url: string): string {
  const { origin, pathname } = new URL(url.replace(/^ws/, 'http'));
  return origin + pathname.replace(/(\/ws)?\/?$/, '/');
}
