"""The generator's own WebSocket client agrees with an independent one."""

import datetime
import ipaddress
import ssl

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from hypothesis import given
from hypothesis import strategies as st
from wsproto.frame_protocol import FrameProtocol

from moguls.loadtest.net.address import resolve
from moguls.protocol import frames
from tests.loadtest.meddler import meddling
from tests.loadtest.running import loadtest

payloads = st.binary(max_size=300) | st.sampled_from([125, 126, 65535, 65536]).map(bytes)


@given(payloads)
def test_a_built_frame_is_read_by_wsproto(payload):
    server = FrameProtocol(client=False, extensions=[])
    server.receive_bytes(frames.from_client(frames.BINARY, payload))
    assert [frame.payload for frame in server.received_frames()] == [payload]


@given(st.lists(payloads, max_size=4), st.data())
def test_frames_from_wsproto_are_read_wherever_the_stream_is_cut(sent, data):
    server = FrameProtocol(client=False, extensions=[])
    stream = b"".join(server.send_data(payload) for payload in sent)
    cut = data.draw(st.integers(0, min(len(stream), 12)) | st.integers(0, len(stream)))
    first, rest = frames.split(stream[:cut])
    second, rest = frames.split(rest + stream[cut:])
    assert ([payload for _, payload in first + second], rest) == (sent, b"")


@pytest.mark.parametrize(
    "url", ["ws://127.0.0.1:81/ws", "http://127.0.0.1:81", "HTTP://127.0.0.1:81/", " 127.0.0.1:81 "]
)
def test_a_url_may_be_written_in_the_usual_ways(url):
    address = resolve(url)
    assert (address.secure, address.endpoint, address.path) == (False, ("127.0.0.1", 81), "/ws")


@given(payloads, st.integers(1, 5))
def test_fragments_are_joined_by_wsproto(payload, count):
    server = FrameProtocol(client=False, extensions=[])
    server.receive_bytes(frames.fragments_from_client(payload, count))
    pieces = list(server.received_frames())
    assert b"".join(piece.payload for piece in pieces) == payload
    assert [piece.message_finished for piece in pieces] == [False] * (count - 1) + [True]


def self_signed(path):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.datetime.now(datetime.UTC)
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "test")])
    day = datetime.timedelta(days=1)
    loopback = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    certificate = builder.add_extension(loopback, critical=False).sign(key, hashes.SHA256())
    pem = serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path.write_bytes(certificate.public_bytes(pem) + private)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(path)
    return context


def test_wss_plays_with_a_trusted_certificate_and_no_other(server, tmp_path, monkeypatch):
    flags = "--tables 1 --duration 2 --think 0 --encoding json"
    with meddling(server.url, tls=self_signed(tmp_path / "tls.pem")) as url:
        assert "certificate verify failed" in loadtest(tmp_path, f"--url {url} {flags}").output
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "tls.pem"))
        outcome = loadtest(tmp_path, f"--url {url} {flags}")
    assert outcome.status == 0, outcome.output
    assert outcome.summary["versions"]["server"] == "unknown"  # The proxy answers in its place.
