import { randomBytes, randomUUID } from "node:crypto";
import { DurableStream, IdempotentProducer, stream } from "@durable-streams/client";
import { expect, test } from "vitest";
import { baseUrl } from "./server.js";

const create = (contentType) =>
  DurableStream.create({ url: `${baseUrl}/v1/stream/${randomUUID()}/output`, contentType });

async function collect(iterable) {
  const items = [];
  for await (const item of iterable) items.push(item);
  return items;
}

/** Not sooner, since the client's text and byte streams can drop the last response if it was fetched ahead. */
async function collectThenClose(iterable, length, handle) {
  const items = [];
  for await (const item of iterable) {
    items.push(item);
    length -= item.length;
    if (length === 0) await handle.close();
  }
  return items;
}

for (const live of ["long-poll", "sse"]) {
  test(`a ${live} reader gets each of a producer's messages once and in order`, async () => {
    const handle = await create("application/json");
    const sent = Array.from({ length: 20_000 }, (_, n) => ({ n, text: " zażółć\r\n😀" }));
    const received = collect((await stream({ url: handle.url, live })).jsonStream());
    const errors = [];
    const producer = new IdempotentProducer(handle, "worker", { maxBatchBytes: 16_384, onError: (e) => errors.push(e) });
    for (const message of sent) producer.append(JSON.stringify(message));
    await producer.close();
    expect(errors).toEqual([]);
    expect(await received).toEqual(sent);
  });

  test(`a ${live} reader gets text with its spaces and line feeds`, async () => {
    const handle = await create("text/plain");
    const tokens = ["Hello", " wörld", "\n", "  indented\n\n", " 😀"];
    const text = (await stream({ url: handle.url, live })).textStream();
    const received = collectThenClose(text, tokens.join("").length, handle);
    for (const token of tokens) await handle.append(token);
    expect((await received).join("")).toBe(tokens.join(""));
  });

  test(`a ${live} reader gets several pages of bytes`, async () => {
    const handle = await create("application/octet-stream");
    const parts = [1, 1_500_001, 2, 1_500_002, 700_000].map((size) => randomBytes(size));
    const body = (await stream({ url: handle.url, live })).bodyStream();
    const received = collectThenClose(body, Buffer.concat(parts).length, handle);
    for (const part of parts) await handle.append(part);
    expect(Buffer.concat(await received).equals(Buffer.concat(parts))).toBe(true);
  });
}

test("a catch-up read goes through every page, and a later one resumes at its offset", async () => {
  const handle = await create("application/json");
  const sent = Array.from({ length: 30_000 }, (_, n) => n);
  const appendAll = () => Promise.all(sent.map((n) => handle.append(JSON.stringify(n))));
  await appendAll();
  const first = await stream({ url: handle.url, live: false });
  expect(await first.json()).toEqual(sent);
  await appendAll();
  expect(await (await stream({ url: handle.url, offset: first.offset, live: false })).json()).toEqual(sent);
  expect(await (await stream({ url: handle.url })).json()).toEqual([...sent, ...sent]);
});

test("a restarted producer fences the old one", async () => {
  const handle = await create("text/plain");
  const errors = [];
  const old = new IdempotentProducer(handle, "worker", { epoch: 0, onError: (e) => errors.push(e.name) });
  const restarted = new IdempotentProducer(handle, "worker", { epoch: 1 });
  for (const [producer, text] of [[old, "a"], [restarted, "b"], [old, "c"]]) {
    producer.append(text);
    await producer.flush();
  }
  expect(errors).toEqual(["StaleEpochError"]);
  expect(await (await stream({ url: handle.url, live: false })).text()).toBe("ab");
});
