// Sets up @workflow/world-postgres on the database and with the pool size that the command line names.
import { setTimeout as sleep } from 'node:timers/promises';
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

export async function startStreamer() {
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
