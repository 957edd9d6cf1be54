// Sets up @workflow/world-postgres on the database and with the pool size that the command line names.
import { migrate } from 'drizzle-orm/node-postgres/migrator';
import pg from 'pg';
import { createClient } from './node_modules/@workflow/world-postgres/dist/drizzle/index.js';
import { createStreamer } from './node_modules/@workflow/world-postgres/dist/streamer.js';

const [connectionString, poolSize] = process.argv.slice(2);

export async function startStreamer() {
  const pool = new pg.Pool({ connectionString, max: Number(poolSize) });
  const client = createClient(pool);
  await migrate(client, {
    migrationsFolder: `${import.meta.dirname}/node_modules/@workflow/world-postgres/src/drizzle/migrations`,
    migrationsTable: 'workflow_migrations',
    migrationsSchema: 'workflow_drizzle',
  });
  return createStreamer(pool, client);
}
