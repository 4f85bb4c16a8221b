// Passes connections on to a loopback port, and records what clients send. Usage: node recording-proxy.mjs PORT FILE
import fs from 'node:fs';
import net from 'node:net';
import { pipeline } from 'node:stream';

const [port, log] = process.argv.slice(2);
const server = net.createServer((client) => {
  client.on('data', (bytes) => fs.appendFileSync(log, bytes));
  pipeline(client, net.connect(Number(port), '127.0.0.1'), client, () => {});
});
server.listen(0, '127.0.0.1', () => console.log(server.address().port));
