// Times @workflow/world-postgres in its own process. Each line of input is a request, answered by one line of output.
import { readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { crc32 } from 'node:zlib';
import { startStreamer } from './world.js';

function load({ file, size }) {
  const bytes = readFileSync(file);
  return Array.from({ length: bytes.length / size }, (_, i) => bytes.subarray(i * size, (i + 1) * size));
}

const streamer = await startStreamer();
let otherNode;

const operations = {
  async write(request) {
    const { run, streams, writers, batch } = request;
    const chunks = load(request);
    const share = chunks.length / writers;
    const began = performance.now();
    await Promise.all(Array.from({ length: writers }, async (_, writer) => {
      const stream = streams[writer];
      const own = chunks.slice(writer * share, (writer + 1) * share);
      for (let i = 0; i < share; i += batch) {
        await (batch === 1
          ? streamer.writeToStream(stream, run, own[i])
          : streamer.writeToStreamMulti(stream, run, own.slice(i, i + batch)));
      }
    }));
    return { millis: performance.now() - began };
  },

  async read({ stream, start, limit }) {
    let count = 0, crc = 0;
    const began = performance.now();
    for await (const chunk of await streamer.readFromStream(stream, start)) {
      crc = crc32(chunk, crc);
      if (++count === limit) break;
    }
    return { millis: performance.now() - began, count, crc };
  },

  async live(request) {
    const { run, stream, gapMillis, across } = request;
    const source = across ? (otherNode ??= await startStreamer()) : streamer;
    const reader = (await source.readFromStream(stream, 0)).getReader();
    const latencies = [];
    for (const chunk of load(request)) {
      const began = performance.now();
      await Promise.all([
        streamer.writeToStream(stream, run, chunk),
        reader.read().then(({ value }) => {
          latencies.push(performance.now() - began);
          if (!chunk.equals(value)) throw new Error(`Wrong chunk in ${stream}`);
        }),
      ]);
      const rest = began + gapMillis - performance.now();
      if (rest > 0) await sleep(rest);
    }
    await reader.cancel();
    return { millis: latencies.sort((a, b) => a - b)[latencies.length >> 1] };
  },
};

console.log('{}');
for await (const line of createInterface({ input: process.stdin })) {
  const request = JSON.parse(line);
  console.log(JSON.stringify(await operations[request.operation](request)));
}
process.exit();
