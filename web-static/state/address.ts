/** Reads the link that opened the page, and takes its sign-in code out of the address bar and the tab's history. */
export function takeLink(): { code: string | undefined; session: string | undefined } {
  const code = addressedCode();
  const session = addressedSession();
  showInAddress(session);
  return { code, session };
}

export function addressedCode(): string | undefined {
  return fragment().get('code') ?? undefined;
}

export function addressedSession(): string | undefined {
  return fragment().get('session') || undefined;
}

export function addressOf(session: string): string {
  return `#${new URLSearchParams({ session })}`;
}

export function showInAddress(session: string | undefined): void {
  history.replaceState(null, '', session === undefined ? location.pathname : addressOf(session));
}

function fragment(): URLSearchParams {
  return new URLSearchParams(location.hash.slice(1));
}
