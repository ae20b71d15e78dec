"""HTTP clients send even loopback requests to HTTP_PROXY, which cannot reach a server on this machine."""

import os

LOOPBACK = ("127.0.0.1", "localhost")


def bypass_proxy_on_loopback() -> None:
    """For this process and its children."""
    listed = (os.environ.get("no_proxy") or os.environ.get("NO_PROXY", "")).split(",")
    if "*" not in listed and any(name.lower() in ("http_proxy", "https_proxy", "all_proxy") for name in os.environ):
        hosts = ",".join(filter(None, dict.fromkeys([*listed, *LOOPBACK])))
        os.environ.update(no_proxy=hosts, NO_PROXY=hosts)
