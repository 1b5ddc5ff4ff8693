/** What the page or the terminal chat must do after a slash command has run. */
export interface CommandOutcome {
  /** A line to show. */
  notice?: string;
  /** Text with which to open the recall view. */
  recall?: string;
  /** Text to put back in the composer, ahead of any draft. */
  withdrawn?: string;
  confirmation?: Confirmation;
}

/** A question that a command asks before it acts. The client adds a way to cancel. */
export interface Confirmation {
  title: string;
  text: string;
  /** Listed under the text. */
  items?: string[];
  choices: Choice[];
}

export interface Choice {
  label: string;
  destructive?: boolean;
  run(): Promise<CommandOutcome>;
}
