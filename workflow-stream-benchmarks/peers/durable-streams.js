// Serves @durable-streams/server, file-backed, on a free port until its input closes.
import { DurableStreamTestServer } from '@durable-streams/server';

const server = new DurableStreamTestServer({ host: '127.0.0.1', port: 0, dataDir: process.argv[2] });
console.log(JSON.stringify({ port: Number(new URL(await server.start()).port) }));
process.stdin.on('end', () => process.exit()).resume();
