type Outcome = Promise<unknown>;

/** What an interface may be able to do. Each resolves when its user can see the outcome, which holds `mark`. */
interface Features {
  history(): Outcome;
  /** The page before an event in the middle of the chat. */
  older(before: number): Outcome;
  /** All that was saved after an event. */
  replay(after: number): Outcome;
  search(query: string, mark: string): Outcome;
  searchAll(query: string, mark: string): Outcome;
  /** The first hit of the search just made. `mark` is in its neighbour. */
  show(id: string, mark: string): Outcome;
  send(text: string, mark: string): Outcome;
  /** Only hands the text over: the outcome is that the agent has it. */
  steer(text: string): Outcome;
  stop(): Outcome;
  /** `tell` has the agent say it. */
  update(tell: () => void, mark: string): Outcome;
  /** `ask` has the agent ask, and resolves when it has its answer. */
  approve(ask: () => Outcome, mark: string): Outcome;
  attach(file: string, mark: string): Outcome;
  /** The file of the last message. `mark` is its name. */
  download(path: string, mark: string): Outcome;
  compact(mark: string): Outcome;
  pin(mark: string): Outcome;
  /** What the agent is told after a compaction. */
  note(): Outcome;
  rename(mark: string): Outcome;
  usage(): Outcome;
  export(): Outcome;
  /** Lends the conversation to a vendor that leaves at once, and takes it back. */
  resume(): Outcome;
  key(): Outcome;
  audit(): Outcome;
  list(mark: string): Outcome;
  create(mark: string): Outcome;
  handOff(): Outcome;
  adopt(conversation: string, title: string, mark: string): Outcome;
  clear(session: string): Outcome;
  remove(session: string): Outcome;
  secret(name: string, value: string): Outcome;
  listSecrets(name: string): Outcome;
  removeSecret(name: string): Outcome;
  forgetSecrets(): Outcome;
  engines(): Outcome;
  status(): Outcome;
  /** After `signIn`, with what that gave. */
  signOut(signedIn: unknown): Outcome;
  /** Gets a link for the page, or uses this one. */
  signIn(link: string): Outcome;
  /** Goes to another session. */
  visit(session: string, mark: string): Outcome;
}

export type Feature = keyof Features;

export interface Driver extends Partial<Features> {
  /** Untimed, after each feature: back to an empty chat. */
  tidy?(feature: Feature): Outcome;
  close?(): Outcome;
}

export function expectIn(outcome: unknown, mark: string) {
  const text = typeof outcome === 'string' || Buffer.isBuffer(outcome) ? outcome.toString() : JSON.stringify(outcome);
  if (!text.includes(mark)) throw new Error(`${mark} is not in ${text.slice(0, 300)}`);
}
