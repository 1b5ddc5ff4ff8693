// The parts of blessed that oct uses. Its published typings cover only its main module.

declare module 'blessed/lib/tput.js' {
  export default class Tput {
    brokenACS: boolean;
    /** Finds the terminfo file. */
    _prefix: () => string;
    _compile: (this: Tput, info: object, name: string, source: unknown) => (parameters: unknown[]) => string;
  }
}

declare module 'blessed/lib/widgets/screen.js' {
  import type Tput from 'blessed/lib/tput.js';

  export type Cell = [attributes: number, text: string];
  export type CellRow = Cell[] & { dirty: boolean };

  interface Program {
    cup(row: number, column: number): void;
    clear(): void;
    hideCursor(): void;
    showCursor(): void;
    /** Buffers text until the next `flush`. */
    _write(text: string): void;
    flush(): void;
  }

  export default class Screen {
    constructor(options: { input: NodeJS.EventEmitter; terminal: string; forceUnicode: boolean });
    readonly cols: number;
    readonly rows: number;
    readonly program: Program;
    readonly tput: Tput;
    /** `lines` holds the next frame, and `olines` the frame that was last drawn. */
    lines: CellRow[];
    olines: CellRow[];
    on(event: 'resize', listener: () => void): void;
    render(): void;
    alloc(): void;
    realloc(): void;
    enter(): void;
    leave(): void;
  }
}
