"""A stand-in for your service: python3 sample_service.py [PORT].

Delete it once endpoints.http in skill.yaml names the real one.
"""

import json
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer


class Greeter(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        answer = json.dumps({"message": f"{request['greeting']}, {request['name']}!"}).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(answer)))
        self.end_headers()
        self.wfile.write(answer)


if __name__ == "__main__":
    server = HTTPServer(("127.0.0.1", int(sys.argv[1]) if sys.argv[1:] else 8900), Greeter)
    print(f"http://127.0.0.1:{server.server_port}/", flush=True)
    server.serve_forever()
