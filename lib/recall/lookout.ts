// Asking after thousands of files takes longer than searching their indexes, so the kernel says which have changed.
import fs from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import { type Folder, statOf, type Transcript } from '../transcripts/catalog.js';

/** ext4, XFS, Btrfs, ZFS, F2FS, overlayfs and tmpfs, where Linux reports every write before the write returns. */
const REPORTING_FILE_SYSTEMS = [0xef53, 0x58465342, 0x9123683e, 0x2fc12fc1, 0xf2f52010, 0x794c7630, 0x01021994];
/** The kernel drops reports in silence once its queue is full, which takes 16,384 unless it was told otherwise. */
const TRUSTED_REPORTS = 500;

interface Watch {
  folder: Folder;
  watcher?: fs.FSWatcher;
  /** Of the files that were asked after since the last report. */
  stats: Map<Transcript, fs.Stats>;
}

export class Lookout {
  readonly #watches = new Map<string, Watch>();
  #reports = 0;

  /** Takes in the reports of all that was written before this call. */
  async catchUp(): Promise<void> {
    // The first may follow a poll that began before the call. The second cannot.
    await setImmediate();
    await setImmediate();
    if (this.#reports > TRUSTED_REPORTS) for (const { stats } of this.#watches.values()) stats.clear();
    this.#reports = 0;
  }

  /** The same object for as long as the file is known not to have changed. */
  statOf(transcript: Transcript): fs.Stats | undefined {
    const watch = transcript.folder && this.#watch(transcript.folder);
    const known = watch?.stats.get(transcript);
    if (known) return known;
    const stats = statOf(transcript.path);
    // A write by another name is reported to that name's folder.
    if (watch?.watcher && stats?.nlink === 1) watch.stats.set(transcript, stats);
    return stats;
  }

  /** A folder that was listed again may be another by the same name. */
  #watch(folder: Folder): Watch {
    const known = this.#watches.get(folder.path);
    if (known?.folder === folder) return known;
    known?.watcher?.close();
    const watch: Watch = { folder, stats: new Map() };
    this.#watches.set(folder.path, watch);
    const report = (): void => {
      this.#reports++;
      watch.stats.clear();
    };
    try {
      if (process.platform === 'linux' && REPORTING_FILE_SYSTEMS.includes(fs.statfsSync(folder.path).type)) {
        watch.watcher = fs.watch(folder.path, { persistent: false }, report).on('error', () => {
          watch.watcher = undefined;
          report();
        });
      }
    } catch {
      // As when the user has no watches left. Its files are asked after each time.
    }
    return watch;
  }
}
