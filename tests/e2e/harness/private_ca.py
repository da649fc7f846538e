"""A certificate authority that no system trusts, and HTTPS for the mock servers."""

import ssl
import subprocess
from http.server import HTTPServer
from pathlib import Path


def serve_over_tls(server: HTTPServer, certificate: Path) -> None:
    """`certificate` is a PEM file that also has the key."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate)
    server.socket = context.wrap_socket(server.socket, server_side=True)


class PrivateCa:
    def __init__(self, folder: Path) -> None:
        self.folder = folder / "roots"  # in the form that SSL_CERT_DIR needs
        self.file = self.folder / "ca.crt"
        self.server_certificate = folder / "server.pem"  # for 127.0.0.1
        self.folder.mkdir()
        issue = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -days 2"
        for command in (
            f"{issue} -subj /CN=ca -keyout ca.key -out roots/ca.crt",
            f"{issue} -subj /CN=server -keyout server.pem -out server.pem -CA roots/ca.crt "
            "-CAkey ca.key -addext subjectAltName=IP:127.0.0.1",
            "rehash roots",
        ):
            subprocess.run(
                ["openssl", *command.split()], cwd=folder, check=True, capture_output=True
            )

    def named_by(self, variable: str) -> dict[str, str]:
        return {variable: str(self.folder if variable == "SSL_CERT_DIR" else self.file)}
