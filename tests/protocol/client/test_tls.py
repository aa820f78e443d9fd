import ipaddress
import ssl
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import partial

import pytest
import trio
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from moguls.protocol import Disconnected, connect


@pytest.fixture
def certificate(tmp_path):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=test")
    addresses = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
    signed = builder.add_extension(addresses, critical=False).sign(key, hashes.SHA256())
    path = tmp_path / "self-signed.pem"
    private = key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    path.write_bytes(signed.public_bytes(Encoding.PEM) + private)
    return path


@pytest.fixture
async def secure_url(server, certificate, nursery):
    async def pump(source, sink, both):
        with suppress(trio.BrokenResourceError):
            async for chunk in source:
                await sink.send_all(chunk)
        both.cancel()

    async def relay(near):
        async with await trio.open_tcp_stream("127.0.0.1", server.port) as far, trio.open_nursery() as pumps:
            pumps.start_soon(pump, near, far, pumps.cancel_scope)
            pumps.start_soon(pump, far, near, pumps.cancel_scope)

    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.load_cert_chain(certificate)
    (listener,) = await nursery.start(partial(trio.serve_ssl_over_tcp, relay, 0, context, host="127.0.0.1"))
    return f"wss://127.0.0.1:{listener.transport_listener.socket.getsockname()[1]}"


async def test_a_trusted_certificate_gets_a_table(secure_url, certificate, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    async with connect(secure_url, name="Ada") as client:
        assert await client.create() == client.table.table


async def test_an_untrusted_certificate_is_named_as_the_cause(secure_url):
    with pytest.raises(Disconnected, match="certificate verify failed"):
        async with connect(secure_url, name="Ada"):
            pass
