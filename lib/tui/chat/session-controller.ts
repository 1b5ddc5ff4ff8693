import type { NamedFile } from '../../attachments/limits.js';
import { mediaTypeOf } from '../../attachments/media-type.js';
import { unreadablePictureWarning } from '../../attachments/unreadable-picture.js';
import { uploadFiles } from '../../client/upload.js';
import type { CommandOutcome } from '../../chat/command-outcome.js';
import { parseCommand } from '../../chat/slash-commands.js';
import { shortSize } from '../../chat/units.js';
import { typedText } from '../../chat/entry-view.js';
import { checkCount } from '../../protocol/attachments.js';
import { messageOf, OctError } from '../../protocol/errors.js';
import { readClipboardImage } from '../clipboard.js';
import { findAttachCommand, readNamedFiles } from '../composer/attach-path.js';
import { Composer } from '../composer/composer.js';
import type { MessageDraft } from '../composer/draft.js';
import { cleanPaste } from '../input/decoder.js';
import { Scrollback } from '../scrollback.js';
import type { AppContext, Note } from '../view.js';
import { ConfirmView } from '../views/confirm-view.js';
import { RecallView } from '../views/recall.js';
import { ApprovalCard } from './approval-card.js';
import { ChatBlocks } from './chat-blocks.js';
import { commandsFor } from './commands.js';

/** One session's draft, scroll position and actions. It is kept when the user switches to another session. */
export class SessionController {
  readonly blocks = new ChatBlocks();
  readonly scrollback = new Scrollback();
  readonly composer: Composer;
  /** Submitted drafts that are waiting for their own upload or an earlier draft's. */
  readonly uploading = new Set<MessageDraft>();
  /** A file or the clipboard is being read for the draft. */
  isReading = false;
  readonly #app: AppContext;
  readonly #session: string;
  #card: ApprovalCard | undefined;
  #lastUpload: Promise<void> = Promise.resolve();

  constructor(app: AppContext, session: string) {
    this.#app = app;
    this.#session = session;
    this.composer = new Composer({
      commands: () => commandsFor(app),
      sent: () =>
        app.chat.state.timeline.entries.flatMap((entry) =>
          entry.type === 'message' && entry.role === 'user' ? [cleanPaste(typedText(entry))] : [],
        ),
      onSubmit: () => this.#submit(),
    });
  }

  /** The card for the oldest pending approval. */
  get card(): ApprovalCard | undefined {
    const [approval] = this.#app.chat.state.timeline.approvals;
    const isTyping = !this.composer.draft.isEmpty;
    if (approval !== this.#card?.approval) {
      // The same request comes again, with any new secret masked, when the timeline is refreshed.
      const interrupts = approval?.id === this.#card?.approval.id ? this.#card!.interrupts : isTyping;
      this.#card = approval && new ApprovalCard(approval, interrupts);
    }
    if (this.#card) this.#card.interrupts &&= isTyping;
    return this.#card;
  }

  /** Starts `work` synchronously, and shows any error in the chat. */
  async attempt(work: () => unknown): Promise<void> {
    try {
      await work();
    } catch (error) {
      this.#app.note({ text: messageOf(error), tone: 'error' });
    }
    this.#app.redraw();
  }

  note(note: Note): void {
    this.blocks.addNote(this.#app.chat.state.timeline, note);
    this.scrollback.toEnd();
  }

  /** Waits for a slash command, and then shows its outcome. */
  async applyOutcome(command: Promise<CommandOutcome>): Promise<void> {
    const app = this.#app;
    const { notice, recall, withdrawn, confirmation } = await command;
    if (notice) app.note({ text: notice, tone: 'info' });
    if (recall !== undefined) this.openRecall(recall);
    if (withdrawn !== undefined) this.composer.draft.prependText(cleanPaste(withdrawn));
    if (confirmation)
      app.show(
        new ConfirmView(app, confirmation, (choice) => void this.attempt(() => this.applyOutcome(choice.run()))),
      );
  }

  openRecall(text?: string): void {
    this.#app.show(new RecallView(this.#app, this.#session, text));
  }

  async attachClipboard(): Promise<void> {
    const image = await this.#read(readClipboardImage()).catch((error: unknown) => {
      throw new OctError('failed', `${messageOf(error)}\nTo attach a file instead: /attach "path/to/image.png"`);
    });
    this.#attach(image, 'from the clipboard');
  }

  async editDraft(): Promise<void> {
    const { editExternally } = await import('../composer/external-editor.js');
    const { draft } = this.composer;
    draft.text = cleanPaste(await this.#app.terminal.lend(() => editExternally(draft.text))).trimEnd();
  }

  async #submit(): Promise<void> {
    const { chat } = this.#app;
    const { draft } = this.composer;
    const attach = findAttachCommand(draft.editor.text);
    if (attach) return this.#runAttach(attach);

    const { command, argument = '' } = parseCommand(commandsFor(this.#app), draft.text) ?? {};
    if (command && 'run' in command) {
      this.composer.take();
      if (!command.worksOffline && chat.state.connection.state !== 'online') await this.#app.reachDaemon();
      return this.applyOutcome(command.run(chat, this.#session, argument));
    }

    const { card } = this;
    const answer = draft.files.length > 0 ? undefined : card?.answerFor(draft.text);
    if (answer === undefined && draft.isEmpty) return;
    this.composer.take();
    this.scrollback.toEnd();
    try {
      if (answer === undefined) await this.#send(draft);
      else await chat.request('approval.answer', { session: this.#session, id: card?.approval.id, ...answer });
    } catch (error) {
      this.composer.draft.prepend(draft);
      throw error;
    }
  }

  /** Uploads the draft's files and then sends it, in order. A file whose marker was deleted is never uploaded. */
  async #send(draft: MessageDraft): Promise<void> {
    const { chat } = this.#app;
    const { files } = draft;
    const text = draft.text.trimEnd();
    if (files.length === 0 && this.uploading.size === 0) return chat.send(text, [], this.#session);
    this.uploading.add(draft);
    const upload = this.#lastUpload.then(async () => {
      await this.#app.reachDaemon();
      chat.send(text, await uploadFiles(chat, this.#session, files), this.#session);
    });
    this.#lastUpload = upload.catch(() => {});
    await upload.finally(() => this.uploading.delete(draft));
  }

  /** Removes the `/attach` command from the draft even if it fails, and keeps the rest. Up brings the command back. */
  async #runAttach({ start, argument }: { start: number; argument: string }): Promise<void> {
    this.composer.dropFrom(start);
    if (!argument) return this.attachClipboard();
    const files = await this.#read(readNamedFiles(argument));
    checkCount(this.composer.draft.files.length + files.length);
    for (const file of files) this.#attach(file, file.name);
  }

  async #read<Files>(reading: Promise<Files>): Promise<Files> {
    this.isReading = true;
    return reading.finally(() => (this.isReading = false));
  }

  #attach(file: NamedFile, source: string): void {
    const marker = this.composer.draft.attach(file);
    const text = `Attached ${marker} ${source} (${shortSize(file.bytes.length)}). Delete the marker to leave it out.`;
    this.#app.note({ text, tone: 'info' });
    const warning = unreadablePictureWarning({ name: file.name, mimeType: mediaTypeOf(file.bytes) });
    if (warning) this.#app.note({ text: warning, tone: 'error' });
  }
}
