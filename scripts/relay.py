"""Puts chdb, which cannot listen on a port, behind as much of ClickHouse's HTTP interface as the checks need."""

import base64
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlsplit

from chdb import session
from servers import PASSWORD

HOUSE = session.Session()


class Handler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        statement = self.rfile.read(int(self.headers["Content-Length"])).decode()
        options = dict(parse_qsl(urlsplit(self.path).query))
        try:
            if (
                base64.b64decode(self.headers["Authorization"].split()[1]).decode().split(":", 1)[1]
                != PASSWORD
            ):
                raise RuntimeError("Code: 516. DB::Exception: Authentication failed")
            HOUSE.query(f"USE {options.get('database', 'default')}")
            HOUSE.query(f"SET max_query_size = {options.get('max_query_size', 262144)}")
            is_tabbed = statement.endswith("FORMAT TabSeparated")
            result = HOUSE.query(
                statement.removesuffix("FORMAT TabSeparated"), "TabSeparated" if is_tabbed else "CSV"
            )
            status, body = 200, result.bytes() if result is not None else b""
        except RuntimeError as error:
            status, body = 500, str(error).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


if __name__ == "__main__":
    HTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
