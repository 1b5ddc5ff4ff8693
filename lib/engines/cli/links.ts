import { lstatSync, readlinkSync, realpathSync } from 'node:fs';
import path from 'node:path';
import { realFolder } from '../../config/paths.js';
import { hasCode } from '../../protocol/errors.js';

const MOST_LINKS = 40;

/** The file that a write to this absolute path would change, even if that file does not exist yet. */
export function linkTarget(file: string): string | undefined {
  try {
    return path.isAbsolute(file) ? follow(file, 0) : undefined;
  } catch {
    return undefined;
  }
}

/** The path for display, followed by its real target if it goes through a symbolic link. */
export function describePath(file: string, cwd: string): string {
  const target = linkTarget(file) ?? file;
  const isDirect = target === file || path.relative(realFolder(cwd), target) === path.relative(cwd, file);
  return isDirect ? file : `${file} (a link to ${target})`;
}

function follow(file: string, links: number): string {
  try {
    return realpathSync.native(file);
  } catch (error) {
    if (!hasCode(error, 'ENOENT') || links > MOST_LINKS) throw error;
  }
  const folder = follow(path.dirname(file), links);
  const entry = path.join(folder, path.basename(file));
  if (!lstatSync(entry, { throwIfNoEntry: false })?.isSymbolicLink()) return entry;
  // The target is not normalised, because `..` after a link means the parent of that link's target.
  const target = readlinkSync(entry);
  return follow(path.isAbsolute(target) ? target : `${folder}/${target}`, links + 1);
}
