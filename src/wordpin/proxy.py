"""Keeps requests to loopback away from HTTP_PROXY, since a proxy cannot reach a server on this machine."""

import os

LOOPBACK = ("127.0.0.1", "localhost")


def bypass_proxy_on_loopback() -> None:
    """Adds loopback to NO_PROXY, for this process and its children."""
    listed = (os.environ.get("no_proxy") or os.environ.get("NO_PROXY", "")).split(",")
    if "*" not in listed and any(name.lower() in ("http_proxy", "https_proxy", "all_proxy") for name in os.environ):
        hosts = ",".join(filter(None, dict.fromkeys([*listed, *LOOPBACK])))
        os.environ.update(no_proxy=hosts, NO_PROXY=hosts)
