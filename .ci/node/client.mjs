// Lists tools and calls some with one of the two official TypeScript clients, and prints what it saw.
// Usage: client.mjs sdk|client URL KEY '{"tool": {arguments}}'
const [name, url, key, calls] = process.argv.slice(2);
const { Client, StreamableHTTPClientTransport } =
  name === "client"
    ? await import("@modelcontextprotocol/client")
    : {
        ...(await import("@modelcontextprotocol/sdk/client/index.js")),
        ...(await import("@modelcontextprotocol/sdk/client/streamableHttp.js")),
      };

const client = new Client({ name: "test", version: "1" }, { versionNegotiation: { mode: "auto" } });
const transport = new StreamableHTTPClientTransport(new URL(url), {
  requestInit: { headers: { Authorization: `Bearer ${key}` } },
});
await client.connect(transport);
const { tools } = await client.listTools();
const results = {};
for (const [tool, input] of Object.entries(JSON.parse(calls))) {
  results[tool] = await client.callTool({ name: tool, arguments: input });
}
console.log(JSON.stringify({ revision: transport.protocolVersion, tools, results }));
await client.close();
