"""usage: serve.py COMMAND...
Serves the folder `site` on loopback while COMMAND runs, with its address in $SITE, and logs each
request in the file `requests`. Under /cut/ a file stops half way, and under /unsized/ it does so
without having given its length. While there is a file `busy`, the answer is 503."""
import http.server
import os
import subprocess
import sys
import threading


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        _, first, *rest = self.path.split("?")[0].split("/")
        path = os.path.join("site", *(rest if first in ("cut", "unsized") else [first, *rest]))
        if os.path.exists("busy"):
            return self.send_error(503)
        if not os.path.isfile(path):
            return self.send_error(404)
        with open(path, "rb") as file:
            content = file.read()
        self.send_response(200)
        if first != "unsized":
            self.send_header("Content-Length", len(content))
        self.end_headers()
        self.wfile.write(content[:len(content) // 2] if first in ("cut", "unsized") else content)

    def log_request(self, *_):
        with open("requests", "a") as log:
            print(self.path, file=log)

    def log_message(self, *_):
        pass


server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
threading.Thread(target=server.serve_forever, daemon=True).start()
site = f"http://127.0.0.1:{server.server_port}"
settings = dict(SITE=site, SBL_SUITESPARSE_URL=site + "/MM/", SBL_SNAP_URL=site + "/data", SBL_CACHE="cache",
                no_proxy="127.0.0.1")
sys.exit(subprocess.call(sys.argv[1:], env={**os.environ, **settings}))
