"""A SOCKS5 proxy for tests (RFC 1928, RFC 1929). Whatever host is asked for, it connects to 127.0.0.1."""

import select
import socket
import socketserver
import threading


class SocksServer(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, login=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.login = login
        #: The host and port of each connection.
        self.asked = []
        self.host = f"127.0.0.1:{self.server_address[1]}"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """Clients hang up on purpose."""


class _Handler(socketserver.BaseRequestHandler):
    def read(self, size):
        return self.request.recv(size, socket.MSG_WAITALL)

    def counted(self):
        return self.read(self.read(1)[0])

    def handle(self):
        near = self.request
        self.read(1), self.counted()
        near.sendall(b"\5\2" if self.server.login else b"\5\0")
        if self.server.login:
            self.read(1)
            is_known = (self.counted().decode(), self.counted().decode()) == self.server.login
            near.sendall(b"\1\0" if is_known else b"\1\1")
        host = self.counted().decode() if self.read(4)[3] == 3 else socket.inet_ntoa(self.read(4))
        port = int.from_bytes(self.read(2))
        self.server.asked.append((host, port))
        with socket.create_connection(("127.0.0.1", port)) as far:
            near.sendall(b"\5\0\0\1" + bytes(6))
            other = {far: near, near: far}
            while (ready := select.select(other, [], [], 30)[0]) and (data := ready[0].recv(65536)):
                other[ready[0]].sendall(data)
