export type { Steps } from '../transcripts/pace.js';
