"""Runs the API, safely by default."""

import logging
import os
import socket
import threading
from contextlib import suppress

import uvicorn
from starlette.middleware.trustedhost import TrustedHostMiddleware

from sentcast.errors import SentcastError
from sentcast.serving.api import create_app
from sentcast.serving.shelf import Shelf, log
from sentcast.store.store import Store

LOOPBACK = ("127.0.0.1", "localhost", "::1")


def serve_forever(store: str, host: str, port: int) -> None:
    token = os.environ.get("SENTCAST_TOKEN", "")
    if host not in LOOPBACK and not token:
        raise SentcastError(
            f"Serving on {host} opens the models to other machines. Set SENTCAST_TOKEN to a secret first."
        )
    shelf = Shelf(Store.at(store))
    shelf.store.check_format()
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise SentcastError(f"Cannot listen on {host}, port {port} ({error.strerror}). Try another --port.") from None
    # Connections inherit this. Without it, an answer's body can wait 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    shelf.refresh()
    if not shelf.forecasters:
        log.warning("No model is promoted yet. Each is served as soon as it is.")
    threading.Thread(target=shelf.follow, daemon=True).start()

    app = create_app(shelf, token)
    if not token:  # Or a web page could reach it, by pointing a name of its own at this machine.
        app.add_middleware(TrustedHostMiddleware, allowed_hosts=[*LOOPBACK, "[::1]"])
    address = f"http://{f'[{host}]' if ':' in host else host}:{port}"
    print(f"Playground  {address}\nAPI docs    {address}/docs", flush=True)
    with suppress(KeyboardInterrupt):
        uvicorn.Server(uvicorn.Config(app, access_log=False, log_level="warning")).run([listener])
