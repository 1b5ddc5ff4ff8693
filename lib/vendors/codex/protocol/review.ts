import type { Json } from '../../../protocol/json.js';

export const REVIEW = {
  name: 'review',
  description: 'Review the uncommitted changes, a branch or a commit',
  argumentHint: '[base BRANCH | commit SHA | instructions]',
};

/** The `target` of `review/start` for the command's arguments. */
export function reviewTarget(text: string): Json {
  const instructions = text.trim();
  const [, kind, name] = /^(?:--)?(base|commit)\s+(\S+)$/.exec(instructions) ?? [];
  if (kind === 'base') return { type: 'baseBranch', branch: name };
  if (kind === 'commit') return { type: 'commit', sha: name };
  return instructions ? { type: 'custom', instructions } : { type: 'uncommittedChanges' };
}
