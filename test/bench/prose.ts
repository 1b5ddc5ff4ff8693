// Seeded text that repeats about as much as an agent's does: few words are common, most names are rare.
const WORDS = `the to a of and in is for that it this with not be on if as are error return from or an at by test file
func string can we will should then when no all new now use run go type name value import const let nil true false
add set get list read write check build update change fix case need only also each same first last still before after
code line path data user call key result request response config server client context message source target branch
commit remote ref pack object function method class module package version option default output input state status
failed passed expected received timeout connection refused missing invalid unknown cannot found open close start stop
index cache query table field record event stream buffer handler session token parse format render create delete merge
because without between already instead however probably actually existing current following different specific`.split(
  /\s+/,
);
const SYLLABLES =
  `ab ac al an ar at ba be bi bo ca ce ch co cu da de di do du el em en er es ex fa fe fi fo ga ge gi go gra
ha he hi ho ic id im in ion is ja jo ke ki la le li lo lu ma me mi mo mu na ne ni no nu ob om on op or pa pe pi po pre pro
qu ra re ri ro ru sa se sh si so sta str su ta te th ti to tr tu ul um un ur va ve vi wa we wi xy ya yo ze zo`.split(
    /\s+/,
  );
const CJK =
  '的一是不了在有我他这中大来上个到说们为子和你地出道也时年得就那要下以生会自着去之过家学对可里后小么心多天而能好都然没日于起还发成事只作当想看文无开手十用主行方又如前所本见经头面公同三已老从动两长知民样现分将外但身些与高意进把法此实回二理美点月明其种声全工己话儿者向情部正名定女问力机给等几很业最间新什打便位因重被走电四第门相次东政海口使教西再平真听世气信北少关并内加化由却代军产入先山五太水万市眼体别处总才场师书比住员九笑性通目华报立马命张活难神数件安表原车白应路期叫死常提感金何更反合放做系计或司利受光王果亲界及今京务制解各任至清物台象记边共风战干接它许八特觉望直服毛林题建南度统色字请交爱让认算论百吃义科怎元社术结六功指思非流每青管夫连远资队跟带花快条院变联言权往展该领传近留红治决周保达办运武半候七必城父强步完革深区即求品士转量空甚众技轻程告江语英基派满式李息写呢识极令黄德收脸钱党倒未持取设始版双历越史商千片容研像找友孩站广改议形委早房音火际则首单据导影失拿网香似斯专石若兵弟谁校读志飞观争究包组造落视济喜离虽坐集编宝谈府拉黑且随格尽剑讲布杀微怕母调局根曾准团段终乐切级克精哪官示冷域错误';
const SIGNS = ['✓', '→', '—', '’', '│', 'é', '…', '🎉'];
const NAMES = 60_000;

export class Prose {
  #state: number;
  readonly #names: string[];
  /** Work dwells on a few names for a while, and then moves on. */
  #topic = 0;

  constructor(seed: number) {
    this.#state = seed;
    const stems = Array.from({ length: 6000 }, () => this.#repeat(2 + this.below(2), () => this.pick(SYLLABLES), ''));
    const part = () => (this.random() < 0.6 ? this.#common(WORDS) : this.#common(stems));
    const capital = (word: string) => word[0]!.toUpperCase() + word.slice(1);
    this.#names = Array.from({ length: NAMES }, () =>
      this.random() < 0.7 ? part() + this.#repeat(1 + this.below(2), () => capital(part()), '') : `${part()}_${part()}`,
    );
  }

  /** Mulberry32. */
  random() {
    let mixed = (this.#state = (this.#state + 0x6d2b79f5) | 0);
    mixed = Math.imul(mixed ^ (mixed >>> 15), mixed | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  }

  below(limit: number) {
    return Math.floor(this.random() * limit);
  }

  pick<Item>(items: ArrayLike<Item>) {
    return items[this.below(items.length)]!;
  }

  hex(length: number) {
    return this.#repeat(
      Math.ceil(length / 8),
      () =>
        this.below(2 ** 32)
          .toString(16)
          .padStart(8, '0'),
      '',
    ).slice(0, length);
  }

  uuid() {
    return [8, 4, 4, 4, 12].map((length) => this.hex(length)).join('-');
  }

  /** Log-normal, with this median and this 90th percentile. */
  size(median: number, p90: number) {
    const normal = Math.sqrt(-2 * Math.log(1 - this.random())) * Math.cos(2 * Math.PI * this.random());
    return Math.ceil(Math.min(60_000, median * (p90 / median) ** (normal / 1.2816)));
  }

  /** About a fifth of texts are not all ASCII. */
  text(size: number, style: 'prose' | 'code') {
    if (this.random() < 0.02) this.#topic = this.below(NAMES);
    const lines = this.random() < 0.21 ? [this.#foreign()] : [];
    for (let length = 0; length < size; length += lines.at(-1)!.length + 1) {
      lines.push(style === 'prose' ? this.#sentence(Math.min(14, 1 + size / 6)) : this.#codeLine(lines.length));
    }
    return lines.join('\n');
  }

  name() {
    const local = this.random() < 0.8;
    return local ? this.#names[(this.#topic + Math.floor(400 ** this.random())) % NAMES]! : this.#common(this.#names);
  }

  path() {
    return `src/${this.#common(WORDS)}/${this.name()}.ts`;
  }

  #foreign() {
    return this.random() < 0.15 ? this.#repeat(12, () => this.#common(CJK), '') : `${this.pick(SIGNS)} ${this.name()}`;
  }

  #sentence(words: number) {
    return `${this.#repeat(words, () => (this.random() < 0.1 ? `\`${this.name()}\`` : this.#common(WORDS)), ' ')}.`;
  }

  #codeLine(number: number) {
    const indent = `${number}\t${'  '.repeat(this.below(4))}`;
    const choice = this.random();
    if (choice < 0.3)
      return `${indent}const ${this.name()} = ${this.name()}(${this.name()}, "${this.#common(WORDS)}");`;
    if (choice < 0.45) return `${indent}if (${this.name()} !== null) {`;
    if (choice < 0.6) return `${indent}}`;
    if (choice < 0.8) return `${indent}// ${this.#sentence(7)}`;
    if (choice < 0.97) return `${this.path()}:${this.below(900)}: return ${this.name()}.${this.#common(WORDS)};`;
    return `${this.hex(7)} ${this.#sentence(5)}`;
  }

  /** Zipf's law. */
  #common<Item>(items: ArrayLike<Item>) {
    return items[Math.floor(items.length ** this.random()) - 1]!;
  }

  #repeat(count: number, make: () => string, separator: string) {
    let text = make();
    for (let made = 1; made < count; made++) text += separator + make();
    return text;
  }
}
