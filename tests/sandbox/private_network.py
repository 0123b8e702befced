"""Runs a command on a made-up network, for test_network.py, which starts this in private namespaces.

This namespace is the host, with a private server and a resolver on its loopback. A second one is the rest of the
network, with a warehouse that wants a password. Each server answers on all of its addresses.
"""

import ctypes
import os
import socket
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

WAREHOUSE, LINK_LOCAL = "10.0.2.9", "169.254.7.7"
CLONE_NEWNET = 0x40000000


def sh(script):
    subprocess.run(["sh", "-ec", script], check=True)


def serve(port, answer):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.wfile.write(f"HTTP/1.0 200 OK\r\n\r\n{answer(self)}".encode())

        def log_message(self, *_):
            pass

    threading.Thread(target=ThreadingHTTPServer(("", port), Handler).serve_forever, daemon=True).start()


def resolve_every_name(server):
    while True:
        query, client = server.recvfrom(512)
        question = query[12 : query.index(b"\0", 12) + 5]
        record = bytes.fromhex("c00c000100010000003c0004") + socket.inet_aton(WAREHOUSE)
        found = question[-4:-2] == b"\0\1"
        server.sendto(query[:2] + bytes([0x81, 0x80, 0, 1, 0, found, 0, 0, 0, 0]) + question + record * found, client)


def be_the_rest_of_the_network():
    """A thread has a network namespace of its own, which its sockets and its children keep."""
    assert ctypes.CDLL(None).unshare(CLONE_NEWNET) == 0
    sh(f"""
        ip link add far type veth peer name near netns {os.getpid()}
        ip address add {WAREHOUSE}/24 dev far && ip address add {LINK_LOCAL}/16 dev far && ip link set far up
    """)
    password = os.environ["WAREHOUSE_PASSWORD"]
    serve(80, lambda request: "4711" if request.headers["Password"] == password else "denied")


far = threading.Thread(target=be_the_rest_of_the_network)
far.start()
far.join()
sh(f"""
    ip link set lo up && ip address add 10.0.2.1/24 dev near && ip link set near up
    ip route add default via {WAREHOUSE}
    echo nameserver 127.0.0.1 > resolv.conf && mount --bind resolv.conf /etc/resolv.conf
""")
serve(8000, lambda _: "private")
resolver = socket.socket(type=socket.SOCK_DGRAM)
resolver.bind(("127.0.0.1", 53))
threading.Thread(target=resolve_every_name, args=[resolver], daemon=True).start()
sys.exit(subprocess.run(sys.argv[1:]).returncode)
