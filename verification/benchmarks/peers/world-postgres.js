// Times @workflow/world-postgres in its own process. Each line of input is a request, answered by one line of output.
// The command line has the database and the size of the pool.
import { readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { crc32 } from 'node:zlib';
import { migrate } from 'drizzle-orm/node-postgres/migrator';
import pg from 'pg';
import { createClient } from './node_modules/@workflow/world-postgres/dist/drizzle/index.js';
import { createStreamer } from './node_modules/@workflow/world-postgres/dist/streamer.js';

const [connectionString, poolSize] = process.argv.slice(2);

async function listeners(pool) {
  const { rowCount } = await pool.query(`
    select from pg_stat_activity
    where datname = current_database() and state = 'idle' and query = 'LISTEN workflow_event_chunk'`);
  return rowCount;
}

async function startStreamer() {
  const pool = new pg.Pool({ connectionString, max: Number(poolSize) });
  const client = createClient(pool);
  await migrate(client, {
    migrationsFolder: `${import.meta.dirname}/node_modules/@workflow/world-postgres/src/drizzle/migrations`,
    migrationsTable: 'workflow_migrations',
    migrationsSchema: 'workflow_drizzle',
  });
  // The package does not say when it listens, and a reader misses what is written before that.
  const before = await listeners(pool);
  const streamer = createStreamer(pool, client);
  while ((await listeners(pool)) === before) await sleep(10);
  return streamer;
}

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
