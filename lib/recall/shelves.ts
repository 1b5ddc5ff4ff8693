import type { Library } from './index/library.js';
import { Lookout } from './lookout.js';
import type { Scope } from './scope.js';
import { Shelf } from './shelf.js';

/** Gives each search its shelf. That of a search of many conversations is kept for the next. */
export class Shelves {
  readonly #library: Library;
  readonly #lookout = new Lookout();
  #last?: { scope: string; shelf: Shelf };

  constructor(library: Library) {
    this.#library = library;
  }

  async for(scope: Scope): Promise<Shelf> {
    // These have few files, or some in folders that are not watched.
    if (scope.conversations || scope.file !== undefined || scope.helpers) return new Shelf(this.#library, scope);
    const last = this.#last;
    // Should this fail, the changes that it took must not be missed by the next.
    this.#last = undefined;
    const [key, changed] = [JSON.stringify(scope), await this.#lookout.changes(scope.homes)];
    const shelf =
      changed && last?.scope === key && last.shelf.update(changed) ? last.shelf : new Shelf(this.#library, scope);
    this.#last = { scope: key, shelf };
    return shelf;
  }
}
