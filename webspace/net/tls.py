"""Which certificate authorities are trusted: the system's, plus any in SSL_CERT_FILE and SSL_CERT_DIR."""

from __future__ import annotations

import os
import ssl
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path

from webspace.errors import WebspaceError

_HAS_NATIVE_STORE = sys.platform in ("darwin", "win32")
# Debian, Fedora, SUSE and Alpine. A Python from conda or uv has an OpenSSL that looks in none of these.
_SYSTEM_BUNDLES = (
    "/etc/ssl/certs/ca-certificates.crt",
    "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",
    "/etc/ssl/ca-bundle.pem",
    "/etc/ssl/cert.pem",
)


def tls_context() -> ssl.SSLContext:
    """The context for one connection."""
    if not _HAS_NATIVE_STORE:
        return _from_files()
    import truststore

    # truststore locks a context during each handshake, so a stalled server would hold up a shared one.
    return _with_users_authorities(truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT))


def certificate_error(host: str, error: ssl.SSLCertVerificationError) -> WebspaceError:
    return WebspaceError(
        "network_error",
        f"The TLS certificate of {host} could not be verified: {getattr(error, 'verify_message', error)}.",
        "If your company has its own authority, add its certificate to the system's trust store, or name "
        "the file in SSL_CERT_FILE. The usual authorities stay trusted.",
    )


@cache
def _from_files() -> ssl.SSLContext:
    """Loaded once: reading the bundle takes longer than a handshake, and truststore would do it for each."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    if (bundle := next(filter(os.path.isfile, _SYSTEM_BUNDLES), None)) is None:
        import certifi

        bundle = certifi.where()
    context.load_verify_locations(bundle)
    return _with_users_authorities(context)


def _with_users_authorities(context: ssl.SSLContext) -> ssl.SSLContext:
    # Companies often hand out only the intermediate certificate that their proxy signs with.
    context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
    context.set_alpn_protocols(["http/1.1"])
    for folder in filter(None, os.environ.get("SSL_CERT_DIR", "").split(os.pathsep)):
        _load_folder(context, folder)
    if file := os.environ.get("SSL_CERT_FILE"):
        try:
            context.load_verify_locations(file)
        except OSError:
            raise WebspaceError(
                "invalid_config",
                f"SSL_CERT_FILE is {file}, which is not a readable file of PEM certificates.",
                "Correct or unset it. `openssl x509 -inform der -in FILE` converts a binary certificate.",
            ) from None
    return context


def _load_folder(context: ssl.SSLContext, folder: str) -> None:
    if not _HAS_NATIVE_STORE:
        context.load_verify_locations(capath=folder)
        return
    # OpenSSL reads a folder only during its own check, and the system's check is given just what was read.
    for path in Path(folder).glob("*"):
        with suppress(OSError):  # not a certificate
            context.load_verify_locations(path)
