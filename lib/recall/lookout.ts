// Asking after thousands of files takes longer than searching their indexes, so the kernel says which have changed.
import fs from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import { type Folder, foldersOf, type Home } from '../transcripts/catalog.js';

/** ext4, XFS, Btrfs, ZFS, F2FS, overlayfs and tmpfs, where Linux reports every write before the write returns. */
const REPORTING_FILE_SYSTEMS = [0xef53, 0x58465342, 0x9123683e, 0x2fc12fc1, 0xf2f52010, 0x794c7630, 0x01021994];
/** The kernel drops reports in silence once its queue is full, which takes 16,384 unless it was told otherwise. */
const TRUSTED_REPORTS = 500;

export class Lookout {
  /** A folder that was listed again is a new key, as it may be another by the same name. */
  readonly #watchers = new Map<Folder, fs.FSWatcher | undefined>();
  #reported = new Set<string>();
  #reports = 0;

  /** The files in these homes that may have changed since the last call. Undefined if any may have, or come or gone. */
  async changes(homes: Home[]): Promise<Set<string> | undefined> {
    // The first may follow a poll for reports that began before this call. The second cannot.
    await setImmediate();
    await setImmediate();
    const folders = new Set(homes.flatMap((home) => [...foldersOf(home)]));
    const isKnown =
      this.#reports <= TRUSTED_REPORTS &&
      folders.size === this.#watchers.size &&
      [...folders].every((folder) => this.#watchers.get(folder));
    const changed = this.#reported;
    [this.#reported, this.#reports] = [new Set(), 0];
    if (!isKnown) {
      this.#watchOnly(folders);
      return undefined;
    }
    // A write is reported to the folder of the name that it went by.
    for (const { links, transcripts } of folders) {
      for (const link of links) changed.add(link);
      for (const { linked, path } of transcripts) if (linked) changed.add(path);
    }
    return changed;
  }

  #watchOnly(folders: Set<Folder>): void {
    for (const [folder, watcher] of this.#watchers) {
      if (folders.has(folder)) continue;
      watcher?.close();
      this.#watchers.delete(folder);
    }
    for (const folder of folders) if (!this.#watchers.has(folder)) this.#watchers.set(folder, this.#watch(folder));
  }

  #watch(folder: Folder): fs.FSWatcher | undefined {
    const report = (_event: string, name: string | null): void => {
      this.#reports++;
      this.#reported.add(`${folder.path}/${name}`);
    };
    try {
      if (process.platform !== 'linux' || !REPORTING_FILE_SYSTEMS.includes(fs.statfsSync(folder.path).type)) return;
      return fs.watch(folder.path, { persistent: false }, report).on('error', () => this.#watchers.delete(folder));
    } catch {
      // As when the user has no watches left.
      return undefined;
    }
  }
}
