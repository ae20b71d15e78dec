"""Refuses every socket that is not on loopback. On PYTHONPATH, it loads in each child process of a test."""

import atexit
import gc
import ipaddress
import socket
import sys


def is_loopback(host):
    host = host.decode() if isinstance(host, bytes) else host
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def refuse_outside(event, arguments):
    if event in ("socket.connect", "socket.bind", "socket.sendto", "socket.sendmsg"):
        connection, address = arguments
        if connection.family not in (socket.AF_INET, socket.AF_INET6) or address is None:
            return
        host = address[0]
    elif event in ("socket.getaddrinfo", "socket.gethostbyname", "socket.gethostbyaddr"):
        host = arguments[0] or "localhost"
    else:
        return
    if not is_loopback(host):
        raise PermissionError(f"Tests may use loopback only, not {host!r} ({event})")


sys.addaudithook(refuse_outside)
# As in wordpin.startup, for the hundreds of short DVC and Prefect processes too.
gc.set_threshold(100_000)
atexit.register(gc.freeze)
