import type { Descriptor } from '../descriptor.js';

export const opencode: Descriptor = {
  label: 'OpenCode',
  testedVersion: '1.19.5',
  homeVariable: 'XDG_DATA_HOME',
  homeSubfolder: 'opencode',
  defaultHome: '.local/share/opencode',
  markVariables: ['OPENCODE_PID'],
  childVariables: /^OPENCODE(_CLIENT)?$/,
  loginVariables: () => [],
  resumeArguments: (conversation) => ['--session', conversation],
};
