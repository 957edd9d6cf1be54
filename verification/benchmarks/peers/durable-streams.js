// Serves @durable-streams/server, file-backed, on a free port until its input closes.
import { DurableStreamTestServer } from '@durable-streams/server';

// Standard output carries only the answer.
const answer = console.log;
console.log = console.info = console.error;

const server = new DurableStreamTestServer({ host: '127.0.0.1', port: 0, dataDir: process.argv[2] });
answer(JSON.stringify({ port: Number(new URL(await server.start()).port) }));
process.stdin.on('end', () => process.exit()).resume();
