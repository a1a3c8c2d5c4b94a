"""The readers of a report: its schema, a browser, and a server that stands in for a webhook or a Pushgateway."""

import contextlib
import html
import http.server
import json
import os
import re
import shutil
from dataclasses import dataclass, field
from urllib.parse import unquote

import jsonschema

from .servers import serving
from .tools import ROOT, run

SCHEMA = json.loads((ROOT / "docs" / "report.schema.json").read_text())


def closed(schema):
    """The published schema allows new fields. Ours must all be in it."""
    if not isinstance(schema, dict):
        return schema
    inner = {key: closed(value) for key, value in schema.items()}
    return {"additionalProperties": False, **inner} if "properties" in schema else inner


def check_schema(report):
    jsonschema.Draft202012Validator(closed(SCHEMA)).validate(report)
    return report


@dataclass
class Receiver:
    url: str = ""
    status: int = 200
    taken: list = field(default_factory=list)  # (method, path, body) of each request that was answered with 200

    @property
    def messages(self):
        return [json.loads(body) for _, _, body in self.taken]

    @property
    def reasons(self):
        return [message["reason"] for message in self.messages]


@contextlib.contextmanager
def receiving():
    receiver = Receiver()

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"])).decode()
            if receiver.status == 200:
                receiver.taken.append((self.command, self.path, body))
            self.send_response(receiver.status)
            self.send_header("Content-Length", "0")
            self.end_headers()

        do_PUT = do_POST

        def log_message(self, *_):
            pass

    with serving(Handler) as port:
        receiver.url = f"http://127.0.0.1:{port}"
        yield receiver


def chromium(folder, *arguments):
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    assert program, "chromium is missing: run scripts/test"
    return run(program, "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
               "--disable-background-networking", "--disable-component-update", f"--user-data-dir={folder}/profile",
               *(["--no-sandbox"] if os.geteuid() == 0 else []), *arguments).stdout


def in_browser(page, folder, views, expression):
    """The value of a JavaScript expression about `page`, the report's document, in each (width, colour scheme).

    The report may run no script, so it is shown in frames of a page that does."""
    frames = "".join(f'<iframe style="width:{width}px;color-scheme:{scheme}" srcdoc="{html.escape(page)}"></iframe>'
                     for width, scheme in views)
    outer = folder / "frames.html"
    outer.write_text(f"""<!doctype html><meta charset="utf-8">{frames}<script>
        onload = () => document.body.textContent = encodeURIComponent(JSON.stringify(
            [...document.querySelectorAll("iframe")].map(({{contentDocument: page}}) => ({expression}))));
        </script>""")
    return json.loads(unquote(re.search("<body>(.*)</body>", chromium(folder, "--dump-dom", outer.as_uri()))[1]))
