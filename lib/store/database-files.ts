import fs from 'node:fs';

const HEADER_BYTES = 100;
const SIDE_FILES = ['-wal', '-shm'];

/** `deleted`: the database or a side file is gone. `replaced`: another database has taken its place. */
type FileState = 'intact' | 'deleted' | 'replaced';

/**
 * Detects that the files of an open database were deleted or replaced. SQLite does not notice this: it keeps writing to
 * the old files and reports success.
 */
export class DatabaseFiles {
  readonly #file: string;
  /** This stays open as long as the connection, because closing any descriptor of a file drops SQLite's locks on it. */
  readonly #descriptor: number;
  readonly #inodes: Map<string, bigint | undefined>;
  #fingerprint = '';
  #closed = false;

  constructor(file: string) {
    this.#file = file;
    this.#descriptor = fs.openSync(file, 'r');
    this.#inodes = new Map(SIDE_FILES.map((suffix) => [file + suffix, inodeOf(file + suffix)]));
    this.#inodes.set(file, fs.fstatSync(this.#descriptor, { bigint: true }).ino);
    this.noteOwnWrites();
  }

  get state(): FileState {
    const inode = inodeOf(this.#file);
    if (inode === undefined) return 'deleted';
    if (inode !== this.#inodes.get(this.#file) || this.#readFingerprint() !== this.#fingerprint) return 'replaced';
    return SIDE_FILES.every((suffix) => this.#isOwn(this.#file + suffix)) ? 'intact' : 'deleted';
  }

  /** Call this after each use of the connection, since a checkpoint may have changed the database file. */
  noteOwnWrites(): void {
    this.#fingerprint = this.#readFingerprint();
  }

  /**
   * Moves this connection's -wal and -shm files next to `file`, so that they cannot corrupt the replacement database.
   */
  moveSideFiles(file: string): void {
    for (const suffix of SIDE_FILES) {
      const side = this.#file + suffix;
      if (fs.existsSync(side) && this.#isOwn(side)) fs.renameSync(side, file + suffix);
    }
  }

  close(): void {
    if (!this.#closed) fs.closeSync(this.#descriptor);
    this.#closed = true;
  }

  #isOwn(file: string): boolean {
    return inodeOf(file) === this.#inodes.get(file);
  }

  /** Returns the file's size and header. They change when `cp` overwrites the database, which keeps the inode. */
  #readFingerprint(): string {
    const header = Buffer.alloc(HEADER_BYTES);
    fs.readSync(this.#descriptor, header, 0, HEADER_BYTES, 0);
    return `${fs.fstatSync(this.#descriptor).size} ${header.toString('hex')}`;
  }
}

export function removeSideFiles(file: string): void {
  for (const suffix of SIDE_FILES) fs.rmSync(file + suffix, { force: true });
}

export function inodeOf(file: string): bigint | undefined {
  return fs.statSync(file, { bigint: true, throwIfNoEntry: false })?.ino;
}
