"""The command `serve`."""

import argparse
import math
import os
import socket
import threading
from functools import partial

from wordpin.cli.common import AddCommand, add_device_option, add_key_option, add_model_options, default_model
from wordpin.errors import UserError
from wordpin.paths import served_model

SHORTEST_TOKEN = 16


def add_commands(add_command: AddCommand) -> None:
    parser = add_command("serve", "Serve sentences over HTTP, and a page that makes worksheets.")
    add_model_options(parser)
    add_key_option(parser)
    add_device_option(parser)
    add = parser.add_argument
    add("--host", default="127.0.0.1", metavar="H", help="any but loopback needs WORDPIN_TOKEN (%(default)s)")
    add("--share-corpus", action="store_true", help="with a token, still allow real, allow_copies and Source")
    add("--port", type=int, default=8000, metavar="P", help="0 takes a free one (%(default)s)")
    add("--time-limit", type=float, default=30, metavar="SECONDS", help="of a call, with its waiting (%(default)s)")
    add("--queue", type=int, default=32, metavar="N", help="calls at a time; more get status 429 (%(default)s)")
    parser.set_defaults(run=run)


def listening_on(host: str, port: int) -> socket.socket:
    listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    # Connections inherit it. Without it an answer's body waits 40 ms for the client to acknowledge its header.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def run(arguments: argparse.Namespace) -> int:
    from wordpin.server.guard import Guard, is_loopback

    host, token = arguments.host, os.environ.get("WORDPIN_TOKEN") or None
    if not (0 < arguments.time_limit <= 86_400 and 0 < arguments.queue <= 1000 and 0 <= arguments.port < 2**16):
        raise UserError("--time-limit may be up to 86,400 seconds, --queue 1 to 1,000, and --port 0 to 65,535.")
    if (token and len(token) < SHORTEST_TOKEN) or not (token or is_loopback(host)):
        raise UserError(
            f"To serve on {host!r}, set WORDPIN_TOKEN to a secret token of {SHORTEST_TOKEN} characters or more."
        )
    try:
        listener = listening_on(host, arguments.port)
    except OSError as error:
        raise UserError(f"Cannot listen on {host}, port {arguments.port}: {error.strerror}.") from error

    import uvicorn

    from wordpin.console import say
    from wordpin.loading import load_service
    from wordpin.server.admission import Admission
    from wordpin.server.app import create_app
    from wordpin.server.calls import Calls
    from wordpin.server.served import ServedModel

    with listener:
        model = arguments.model or default_model(arguments)
        served = ServedModel(
            lambda: str(model or served_model(arguments.corpus)),
            partial(load_service, key=arguments.key, device=arguments.device),
        )
        calls = Calls(served, Admission(arguments.queue, arguments.time_limit, lambda: served.service.loop.batch_size))
        calls.warm_up()
        app = create_app(served, calls, Guard(token, arguments.share_corpus))
        threading.Thread(target=served.watch, daemon=True).start()
        address = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
        say(f"Serving {served.service.digest:.16} at {address}, and its API at {address}/docs. Ctrl-C stops it.")
        try:
            # Every call ends within its time limit, so after that only a stalled client can be left.
            patience = math.ceil(arguments.time_limit) + 1
            uvicorn.Server(uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=patience)).run([listener])
        finally:
            served.stop()
    return 0
