import fs from 'node:fs';
import path from 'node:path';
import { octPaths } from '../../config/paths.js';

/**
 * A set of conversation ids, stored in the archive as a folder of empty files.
 * - `automatic`: oct made the copy by itself, and the user has not asked for it.
 * - `released`: the user removed its session or dropped it, so oct does not copy it again until it is next used.
 */
export class MarkedIds {
  readonly #folder: string;

  constructor(kind: 'automatic' | 'released', env: NodeJS.ProcessEnv) {
    this.#folder = path.join(octPaths(env).archive, kind);
  }

  list(): string[] {
    return fs.existsSync(this.#folder) ? fs.readdirSync(this.#folder).map(decodeURIComponent) : [];
  }

  has(id: string): boolean {
    return fs.existsSync(this.#fileOf(id));
  }

  add(id: string): void {
    fs.mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
    fs.writeFileSync(this.#fileOf(id), '', { mode: 0o600 });
  }

  delete(id: string): void {
    fs.rmSync(this.#fileOf(id), { force: true });
  }

  clear(): void {
    fs.rmSync(this.#folder, { recursive: true, force: true });
  }

  #fileOf(id: string): string {
    return path.join(this.#folder, encodeURIComponent(id));
  }
}
