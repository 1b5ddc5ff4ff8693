import { outgoingRows } from '../../chat/chat-state.js';
import { stop, type CommandOutcome } from '../../chat/command-outcome.js';
import { isBusy } from '../../chat/timeline.js';
import type { Outgoing } from '../../chat/outbox.js';
import { SLASH_COMMANDS, type CommandHelp, type SlashCommand } from '../../chat/slash-commands.js';
import { waitOf } from '../../chat/labels.js';
import { OctError } from '../../protocol/errors.js';
import { PERMISSIONS, RECALL_REACHES } from '../../protocol/sessions.js';
import type { AppContext } from '../view.js';
import { helpView } from '../views/help.js';
import { SessionSwitcher } from '../views/session-switcher.js';

/** This command changes the draft, so `SessionController` runs it. */
const ATTACH: CommandHelp = {
  name: 'attach',
  argument: '[path]',
  summary: 'Attach a file, or the image in the clipboard',
};

/** The slash commands that both chats share, plus those for which the page has buttons instead. */
export function commandsFor(app: AppContext): (SlashCommand | CommandHelp)[] {
  const { chat } = app;
  const refused = outgoingRows(chat.state).filter(({ error }) => error !== undefined);
  return [
    ATTACH,
    ...SLASH_COMMANDS,
    action({ name: 'sessions', summary: 'Switch session, or adopt one from a terminal' }, () =>
      app.show(new SessionSwitcher(app)),
    ),
    action({ name: 'new', argument: '[name]', summary: 'Start another session' }, (name) =>
      app.startSession(name || undefined),
    ),
    setting('engine', { name: 'engine', argument: '[name]', summary: 'Continue with another engine' }),
    setting('model', { name: 'model', argument: '[name | default]', summary: 'Continue with another model' }),
    setting('permissions', { name: 'permissions', argument: '[level]', summary: PERMISSIONS.join(', ') }),
    setting('recall', {
      name: 'reach',
      argument: `[${RECALL_REACHES.join(' | ')}]`,
      summary: 'Set which conversations the agent may search',
    }),
    setting('name', { name: 'rename', argument: '[name]', summary: 'Name this session' }),
    action({ name: 'cancel', summary: 'Cancel the last queued message; for a steer, stop the turn' }, () =>
      cancelQueued(app),
    ),
    offline({ name: 'copy', summary: 'Copy the last reply' }, () => copyLastReply(app)),
    offline({ name: 'help', summary: 'Keys and commands' }, () => app.show(helpView(commandsFor(app)))),
    offline({ name: 'quit', summary: 'Leave; the agent goes on working' }, () => app.quit()),
    offline({ name: 'exit', summary: 'The same as /quit' }, () => app.quit()),
    ...(refused.length > 0 ? forRefused(app, refused) : []),
  ];
}

function forRefused({ chat }: AppContext, refused: Outgoing[]): SlashCommand[] {
  return [
    action({ name: 'retry', summary: 'Resend the messages that were refused' }, () =>
      refused.forEach(({ id }) => chat.retry(id)),
    ),
    offline({ name: 'discard', summary: 'Discard the messages that were refused' }, () =>
      refused.forEach(({ id }) => chat.discard(id)),
    ),
  ];
}

type Action = (argument: string) => CommandOutcome | void | Promise<CommandOutcome | void>;

function offline(help: CommandHelp, act: Action): SlashCommand {
  return { ...action(help, act), worksOffline: true };
}

function action(help: CommandHelp, act: Action): SlashCommand {
  return { ...help, run: async (_chat, _session, argument) => (await act(argument)) ?? {} };
}

/** A command that changes one of the session's settings. Without an argument, it shows the current value. */
function setting(field: 'engine' | 'model' | 'permissions' | 'recall' | 'name', help: CommandHelp): SlashCommand {
  return {
    ...help,
    async run(chat, session, argument) {
      const value = field === 'model' && argument === 'default' ? '' : argument;
      const record = await (argument
        ? chat.request('session.set', { session, [field]: value, env: chat.env })
        : chat.request('session.get', { session }));
      const shown = record[field] ?? (field === 'model' ? 'default' : 'none');
      const isLate = argument !== '' && field !== 'name' && isBusy(chat.state.timeline);
      return {
        notice: `The session's ${field}: ${shown}${isLate ? ', from the next turn on. Esc stops this one.' : ''}`,
      };
    },
  };
}

function cancelQueued({ chat }: AppContext): Promise<CommandOutcome> {
  const { timeline } = chat.state;
  const last = timeline.entries.findLast((entry) => waitOf(timeline, entry));
  if (last?.type !== 'message')
    throw new OctError('invalid', 'No message is waiting; press Esc to stop a running turn.');
  return stop(chat, last.session, { turn: last.turn });
}

function copyLastReply({ chat, terminal }: AppContext): CommandOutcome {
  const reply = chat.state.timeline.entries.findLast((entry) => entry.type === 'message' && entry.role === 'assistant');
  if (reply?.type !== 'message') throw new OctError('invalid', 'There is no reply to copy yet.');
  terminal.copy(reply.text);
  return { notice: 'Asked the terminal to copy the last reply.' };
}
