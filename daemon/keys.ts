import { createHash, randomBytes } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { OctError } from '../lib/protocol/errors.js';
import { LIMITS } from '../lib/protocol/limits.js';
import type { KeyTable } from '../lib/store/keys.js';
import type { RateLimiter } from './rate-limiter.js';

/** Whose request this is. A `conversation` is an agent in a plain terminal. */
export type Access =
  { role: 'owner' } | { role: 'session'; session: string } | { role: 'conversation'; conversation: string };

/** The name of a key's holder, in the audit log and for rates. With no `access`, there was no valid key. */
export function actorOf(access?: Access): string {
  if (!access) return 'unknown';
  if (access.role === 'owner') return 'owner';
  return access.role === 'session' ? `session:${access.session}` : `conversation:${access.conversation}`;
}

interface Grant {
  access: Access;
  /** Aborts when the key is revoked. */
  revoked: AbortSignal;
}

const CODE_LIFE_MS = 10 * 60_000;

/** Only hashes are kept, so neither the database nor the timing of a lookup gives a key away. */
export class Keys {
  readonly #table: KeyTable;
  readonly #rates: RateLimiter;
  readonly #grants = new Map<string, { access: Access; revocation: AbortController }>();
  readonly #codeExpiries = new Map<string, number>();

  private constructor(table: KeyTable, rates: RateLimiter) {
    this.#table = table;
    this.#rates = rates;
  }

  static async load(table: KeyTable, tokenFile: string, rates: RateLimiter): Promise<Keys> {
    const keys = new Keys(table, rates);
    keys.#grant(hashOf(ownerKey(tokenFile)), null);
    for (const { hash, session } of await table.all()) keys.#grant(hash, session);
    return keys;
  }

  check(key: string | undefined): Grant {
    const grant = key && this.#grants.get(hashOf(key));
    if (grant) return { access: grant.access, revoked: grant.revocation.signal };
    const fault = key ? 'This key is not known, or has been revoked' : 'A key is needed';
    return this.#refuse(`${fault}; use the daemon's token, or one from "oct-session key".`);
  }

  /** A key that lasts until it is revoked. With no session it is a browser's, and has the owner's rights. */
  async issue(session: string | null): Promise<string> {
    if ((await this.#issued(session)).length >= LIMITS.keys) {
      const command = session === null ? 'oct web' : 'oct-session key';
      throw new OctError('too_large', `${LIMITS.keys} such keys are in use; end them with "${command} --revoke".`);
    }
    const key = mint(session === null ? 'web' : 'session');
    await this.#table.add({ hash: hashOf(key), session });
    this.#grant(hashOf(key), session);
    return key;
  }

  /** A key that lasts no longer than this daemon. */
  issueTemporary(session: string): { key: string; revoke(): void } {
    const key = mint('session');
    this.#grant(hashOf(key), session);
    return { key, revoke: () => this.#withdraw(hashOf(key)) };
  }

  /** Revokes the keys issued for a session, or with `null` those of all browsers. */
  async revokeAll(session: string | null): Promise<void> {
    await this.#revoke(await this.#issued(session));
  }

  async signOut(key: string): Promise<void> {
    if (!key.startsWith('oct_web_')) throw new OctError('forbidden', "Only a browser's key can sign out.");
    await this.#revoke([hashOf(key)]);
  }

  /** A code that signs one browser in, once. */
  newCode(): string {
    for (const [hash, expiry] of this.#codeExpiries) if (expiry < Date.now()) this.#codeExpiries.delete(hash);
    const code = mint('code');
    this.#codeExpiries.set(hashOf(code), Date.now() + CODE_LIFE_MS);
    return code;
  }

  async redeem(code: string): Promise<string> {
    const expiry = this.#codeExpiries.get(hashOf(code)) ?? 0;
    this.#codeExpiries.delete(hashOf(code));
    if (expiry > Date.now()) return this.issue(null);
    return this.#refuse('This sign-in link is used or has expired; "oct web" prints a new one.');
  }

  async #issued(session: string | null): Promise<string[]> {
    return (await this.#table.all()).filter((row) => row.session === session).map(({ hash }) => hash);
  }

  /** Only a refusal is counted, so no number of wrong keys keeps a right one out. */
  #refuse(reason: string): never {
    this.#rates.spend('wrongKeys', actorOf());
    throw new OctError('unauthorized', reason);
  }

  #grant(hash: string, session: string | null): void {
    const revocation = new AbortController();
    setMaxListeners(0, revocation.signal);
    this.#grants.set(hash, { access: session === null ? { role: 'owner' } : { role: 'session', session }, revocation });
  }

  async #revoke(hashes: string[]): Promise<void> {
    await this.#table.remove(hashes);
    for (const hash of hashes) this.#withdraw(hash);
  }

  #withdraw(hash: string): void {
    this.#grants.get(hash)?.revocation.abort();
    this.#grants.delete(hash);
  }
}

function ownerKey(file: string): string {
  const saved = existsSync(file) ? readFileSync(file, 'utf8').trim() : '';
  if (saved !== '') return saved;
  const key = mint('owner');
  writeFileSync(file, `${key}\n`, { mode: 0o600 });
  return key;
}

/** The prefix is how the scrubber knows a key without being told it. */
function mint(kind: 'owner' | 'session' | 'web' | 'code'): string {
  return `oct_${kind}_${randomBytes(32).toString('base64url')}`;
}

function hashOf(key: string): string {
  return createHash('sha256').update(key).digest('hex');
}
