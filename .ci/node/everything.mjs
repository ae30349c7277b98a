// Runs the reference MCP server, and prints its address. Left alone it listens on every interface
// and cannot say which free port it got.
import { Server } from "node:http";

const listen = Server.prototype.listen;
Server.prototype.listen = function () {
  return listen.call(this, 0, "127.0.0.1", () => {
    process.stdout.write(`http://127.0.0.1:${this.address().port}/mcp\n`);
  });
};
console.log = () => {};
await import("@modelcontextprotocol/server-everything/dist/transports/streamableHttp.js");
