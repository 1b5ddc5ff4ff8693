import fs from 'node:fs';
import path from 'node:path';
import ts from 'typescript';
import { projectRoot } from './sandbox.js';

export const SOURCE_FOLDERS = ['lib', 'daemon', 'web-static'];

/** Lists the TypeScript files under these folders. Files and their local imports are given as project paths. */
export function readModules(folders: string[]) {
  const files = folders
    .flatMap((top) =>
      fs
        .readdirSync(path.join(projectRoot, top), { recursive: true, encoding: 'utf8' })
        .map((name) => `${top}/${name}`),
    )
    .filter((file) => /(?<!\.d)\.tsx?$/.test(file));
  return files.map((file) => {
    const text = fs.readFileSync(path.join(projectRoot, file), 'utf8');
    const imports = ts.preProcessFile(text).importedFiles.map(({ fileName }) => {
      if (!fileName.startsWith('.')) return fileName;
      const target = path.join(path.dirname(file), fileName).replace(/\.js$/, '.ts');
      return files.includes(`${target}x`) ? `${target}x` : target;
    });
    return { file, text, imports };
  });
}
