import type { Descriptor } from '../descriptor.js';
import { followConversation, isOpenInTerminal } from './processes.js';

const LOGIN =
  /^(ANTHROPIC_(API_KEY|AUTH_TOKEN|\w*BASE_URL|FOUNDRY_\w+|VERTEX_PROJECT_ID)|CLAUDE_CODE_(OAUTH_TOKEN|USE_(BEDROCK|VERTEX|FOUNDRY))|AWS_BEARER_TOKEN_BEDROCK)$/;
/** These choose the account only when Claude Code is told to use that cloud. */
const CLOUD_LOGIN = /^(AWS_(PROFILE|ACCESS_KEY_ID|SECRET_ACCESS_KEY|SESSION_TOKEN)|GOOGLE_APPLICATION_CREDENTIALS)$/;

export const claude: Descriptor = {
  label: 'Claude Code',
  protocol: 'claude',
  testedVersion: '2.1.358',
  homeVariable: 'CLAUDE_CONFIG_DIR',
  defaultHome: '.claude',
  conversationVariable: 'CLAUDE_CODE_SESSION_ID',
  markVariables: ['CLAUDECODE', 'CLAUDE_CODE_SESSION_ID'],
  childVariables: /^CLAUDE_(PROJECT_DIR|PID|CODE_(SESSION_\w+|ENTRYPOINT|SSE_PORT|EXECPATH))$/,
  loginVariables(env) {
    const usesCloud = 'CLAUDE_CODE_USE_BEDROCK' in env || 'CLAUDE_CODE_USE_VERTEX' in env;
    return Object.keys(env).filter((name) => LOGIN.test(name) || (usesCloud && CLOUD_LOGIN.test(name)));
  },
  resumeArguments: (conversation) => ['--resume', conversation],
  isOpenInTerminal,
  followConversation,
  movesTranscriptWithWorkspace: true,
  retentionDays: { default: 30, least: 1 },
};
