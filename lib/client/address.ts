/** The address of the web page, ending in a slash, for a `--url` that names either the page or its WebSocket. */
export function pageAddress(url: string): string {
  const { origin, pathname } = new URL(url.replace(/^ws/, 'http'));
  return origin + pathname.replace(/(\/ws)?\/?$/, '/');
}
