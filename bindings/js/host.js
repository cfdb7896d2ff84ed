// What the library and the command both need from JavaScript: their memory, and setjmp.

const ESCAPE = Symbol("longjmp");
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

/** An instance of the C code. Pointers are numbers. */
export class Host {
  /** @type {Record<string, any>} */
  exports = {};
  #bytes = new Uint8Array();
  #view = new DataView(this.#bytes.buffer);

  /** The other half of wasm/setjmp.h. */
  imports = {
    /** @type {(work: number, argument: number) => void} */
    attempt: (work, argument) => {
      const stack = this.exports.__stack_pointer.value;
      try {
        this.exports.__indirect_function_table.get(work)(argument);
      } catch (thrown) {
        if (thrown !== ESCAPE) throw thrown;
        this.exports.__stack_pointer.value = stack;
      }
    },
    escape: () => {
      throw ESCAPE;
    },
  };

  /** The memory. Any call into the C code may grow it, which empties earlier views. */
  get bytes() {
    if (this.#bytes.length === 0) {
      this.#bytes = new Uint8Array(this.exports.memory.buffer);
      this.#view = new DataView(this.#bytes.buffer);
    }
    return this.#bytes;
  }

  /** @param {number} pointer */
  word(pointer) {
    return this.#words.getUint32(pointer >>> 0, true);
  }

  /** @type {(pointer: number, word: number) => void} */
  setWord(pointer, word) {
    this.#words.setUint32(pointer >>> 0, word, true);
  }

  /** @type {(pointer: number, size: number) => Uint8Array<ArrayBuffer>} */
  span(pointer, size) {
    return this.bytes.subarray(pointer >>> 0, (pointer >>> 0) + size);
  }

  /** Text of a given size, or up to a NUL. @param {number} pointer */
  text(pointer, size = this.bytes.indexOf(0, pointer >>> 0) - (pointer >>> 0)) {
    return decoder.decode(this.span(pointer, size));
  }

  get #words() {
    void this.bytes;
    return this.#view;
  }
}
