import type { TranscriptHeader } from './format.js';
import type { Home } from './home.js';

/** A folder of transcripts, and how many levels of its subfolders hold transcripts too. */
export interface FolderTree {
  path: string;
  depth: number;
}

export interface TranscriptFolders {
  trees: FolderTree[];
  /** A sentence for the user about anything in the home that could not be read. Searches show it. */
  notice?: string;
}

export interface TranscriptIdentity {
  /** The id of the conversation, or of the helper agent, that the file belongs to. */
  id: string;
  /** Tells apart the files of one conversation. Every copy of a file has the same name. */
  name: string;
}

export interface TranscriptInfo extends TranscriptIdentity {
  path: string;
  header: TranscriptHeader | undefined;
}

/** Where one vendor's transcripts are, and how they relate. A transcript is a file of JSON lines that only grows. */
export interface TranscriptLayout {
  /**
   * The catalog calls this each time it lists a home. A vendor that stores conversations in another form, such as a
   * database, writes them as transcripts under `cacheFolder` here, and returns a promise of that folder.
   */
  folders(home: Home, cacheFolder: string): TranscriptFolders | Promise<TranscriptFolders>;
  /** Returns undefined if the path is not that of a transcript. */
  identify(file: string): TranscriptIdentity | undefined;
  /** Which copy to use when one home holds the same transcript twice: the first one listed, or the newest. */
  preferredCopy: 'first' | 'newest';
  isHelper(transcript: TranscriptInfo): boolean;
  /** The path of a file's copy, relative to the vendor's folder in the archive. */
  archivePath(file: string, home: Home): string;
  /** Whether the vendor needs the parent's transcript in order to resume a fork. */
  forkNeedsParent: boolean;
  /**
   * The length of the copy of its parent with which a transcript begins, for a vendor whose copied records get new keys.
   * It is Infinity while the file holds nothing but the copy.
   */
  copiedBytes?(transcript: TranscriptInfo, parent: TranscriptInfo | undefined): number;
  /** A folder whose files all belong to this transcript, and are archived with it. */
  ownFolder?(transcript: string): string;
  /** Where this transcript's helpers are, if `folders` does not cover them. */
  helperFolders?(transcript: string): FolderTree;
  /** The folders to look in, in order, for tool outputs that were too large for this transcript. */
  sideFileFolders?(transcript: string, archive?: Home): string[];
}
