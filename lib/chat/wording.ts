export { describeCompaction, describeEntry } from './entry-view.js';
export { AFTER_CLEAR } from './labels.js';
