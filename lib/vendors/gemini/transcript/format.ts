import { convertedFormat } from '../../../transcripts/conversion/format.js';

export const geminiFormat = convertedFormat('gemini', {
  kinds: {
    command: ['run_shell_command'],
    read: ['read_file', 'read_many_files'],
    edit: ['replace', 'write_file'],
    search: ['grep_search', 'search_file_content', 'glob', 'list_directory'],
    web: ['web_fetch', 'google_web_search'],
    helper: ['invoke_agent', 'delegate_to_agent', 'codebase_investigator', 'generalist'],
    plan: ['write_todos'],
  },
  file: ['file_path', 'absolute_path'],
  before: ['old_string'],
  after: ['new_string', 'content'],
  folder: ['dir_path', 'directory'],
});
