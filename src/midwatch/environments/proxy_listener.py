"""A program: opens a port in a sandbox's network, and hands the socket back through its standard input."""

import ctypes
import fcntl
import os
import socket
import sys

NS_GET_USERNS = 0xB701

if __name__ == "__main__":
    pid, port = map(int, sys.argv[1:])
    network = os.open(f"/proc/{pid}/ns/net", os.O_RDONLY)
    libc = ctypes.CDLL(None, use_errno=True)
    # The right to enter a network comes from being in the user namespace that owns it.
    for namespace in (fcntl.ioctl(network, NS_GET_USERNS), network):
        if libc.setns(namespace, 0):
            raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    listener = socket.create_server(("127.0.0.1", port))
    socket.send_fds(socket.socket(fileno=0), [b"."], [listener.fileno()])
