// The framing of wire.h, for hosts in JavaScript. A request is one word and one string.
import { readSync, writeSync } from "node:fs";

const REPLIES = 3; // a descriptor of their own, since libraries print on standard output
const END_OF_REPLY = 0xffffffff;

// Null at the end of the input.
function receive(size) {
  const bytes = Buffer.alloc(size);
  for (let done = 0; done < size; ) {
    const count = readSync(0, bytes, done, size - done);
    if (!count) return null;
    done += count;
  }
  return bytes;
}

function word(value) {
  return Buffer.from(Uint32Array.of(value).buffer);
}

function reply(fields) {
  const framed = fields.map((field) => Buffer.from(field)).flatMap((f) => [word(f.length), f]);
  const bytes = Buffer.concat([...framed, word(END_OF_REPLY)]);
  for (let done = 0; done < bytes.length; ) done += writeSync(REPLIES, bytes, done);
}

// `answer` takes a request's word and string, and gives the fields of the reply.
export async function serve(answer) {
  for (let size; (size = receive(4)); ) {
    const request = receive(size.readUInt32LE());
    const text = request.toString("utf8", 8, 8 + request.readUInt32LE(4));
    reply(await answer(request.readUInt32LE(), text));
  }
}
