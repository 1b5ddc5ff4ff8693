export function folderName(directory: string): string {
  return directory.split('/').findLast(Boolean) ?? directory;
}
