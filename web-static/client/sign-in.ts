import { messageOf } from '../../lib/protocol/errors.js';
import { addressedCode } from '../state/address.js';
import { clearStored, readStored, writeStored } from '../state/storage.js';
import { post } from './http.js';

let key = readStored<string>('key');

export function currentKey(): string {
  return key ?? '';
}

/** Trades a link's code for a key. Gives the reason if this browser is left without one. */
export async function signIn(code: string | undefined): Promise<string | undefined> {
  let problem = 'This browser is not signed in.';
  if (code !== undefined) {
    try {
      const response = await post('api/sign-in', { body: { code } });
      const former = key;
      ({ key } = (await response.json()) as { key: string });
      writeStored('key', key);
      // Signing out later could no longer revoke it.
      if (former !== undefined) await post('api/sign-out', { key: former }).catch(() => {});
    } catch (error) {
      problem = messageOf(error);
    }
  }
  // A spent link that is opened again does not sign out a browser that has a key.
  return key === undefined ? problem : undefined;
}

export async function signOut(): Promise<void> {
  await post('api/sign-out', { key });
  clearStored();
  location.replace(location.pathname);
}

/** Starts over when another tab signs in or out, or when a new link is opened in this one. */
export function watchSignIn(): void {
  addEventListener('storage', () => {
    if (readStored('key') === key) return;
    // No other tab can clear the drafts that this one keeps.
    sessionStorage.clear();
    location.reload();
  });
  addEventListener('hashchange', () => {
    if (addressedCode() !== undefined) location.reload();
  });
}
