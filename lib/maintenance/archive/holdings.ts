// This file is deleted once its callers use keep.ts.
export { archivedPath as placeInArchive } from './keep.js';
