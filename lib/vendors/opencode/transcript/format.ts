import { convertedFormat } from '../../../transcripts/conversion/format.js';

export const opencodeFormat = convertedFormat('opencode', {
  kinds: {
    command: ['bash'],
    read: ['read'],
    edit: ['edit', 'multiedit', 'write', 'patch', 'apply_patch'],
    search: ['grep', 'glob', 'list'],
    web: ['webfetch', 'websearch', 'codesearch'],
    helper: ['task'],
    plan: ['todowrite'],
  },
  file: ['filePath'],
  before: ['oldString'],
  after: ['newString', 'content'],
  folder: ['workdir'],
});
