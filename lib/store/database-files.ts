import fs from 'node:fs';

const HEADER_BYTES = 100;
const SIDE_FILES = ['-wal', '-shm'];

/** `deleted`: the database or a side file is gone. `replaced`: another database has taken its place. */
type FileState = 'intact' | 'deleted' | 'replaced';

/**
 * The files of an open database. SQLite goes on writing to a file that has been deleted or replaced, and reports
 * success, so they are compared with what their paths name now.
 */
export class DatabaseFiles {
  readonly #file: string;
  /** Closing any descriptor of a file drops the process's locks on it, so this stays open as long as the connection. */
  readonly #descriptor: number;
  readonly #inodes: Map<string, bigint | undefined>;
  #outline = '';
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
    if (inode !== this.#inodes.get(this.#file) || this.#readOutline() !== this.#outline) return 'replaced';
    return SIDE_FILES.every((suffix) => this.#isOwn(this.#file + suffix)) ? 'intact' : 'deleted';
  }

  /** Call this after each use of the connection, which may have moved its log into the database. */
  noteOwnWrites(): void {
    this.#outline = this.#readOutline();
  }

  /** Renames this connection's side files to go with `file`. Applied to another database, its log would damage it. */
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

  /** The size and the header, which show that `cp` has written another database over this one. */
  #readOutline(): string {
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
