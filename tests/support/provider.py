"""A sign-in provider on this machine: it signs tokens, and publishes its keys from a thread."""

import datetime
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import jwt
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from moguls.server.config import SignIn
from tests.support.tokens import signed, without_nones


def new_key(algorithm):
    if algorithm == "EdDSA":
        return ed25519.Ed25519PrivateKey.generate()
    if algorithm == "ES256":
        return ec.generate_private_key(ec.SECP256R1())
    return rsa.generate_private_key(65537, 2048)


def public_pem(key):
    return key.public_key().public_bytes(Encoding.PEM, PublicFormat.SubjectPublicKeyInfo).decode()


def certificate_pem(key, name="example.com", authority=None):
    """One that expired long ago. `authority` is the key and the name that issue it, if it does not itself."""
    signer, issuer = authority or (key, name)
    names = [x509.Name.from_rfc4514_string(f"CN={each}") for each in (issuer, name)]
    day = datetime.datetime(2020, 1, 1)
    certificate = x509.CertificateBuilder(*names, key.public_key(), 1, day, day).sign(signer, hashes.SHA256())
    return certificate.public_bytes(Encoding.PEM).decode()


class Provider:
    """In a `with` it listens at `url`, and `flags` make a `moguls serve` trust it.

    While `down`, it answers 503. A `body` is served in place of its keys. `fetches` counts every request.
    """

    def __init__(self, algorithm="RS256", issuer="https://accounts.example.com/", audience="moguls"):
        self.algorithm, self.issuer, self.audience = algorithm, issuer, audience
        self.url = "http://127.0.0.1/keys"
        self.keys, self.published = {}, []
        self.down, self.body, self.fetches = False, None, 0
        self._counting = threading.Lock()
        self.rotate()

    def __enter__(self):
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.provider = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/keys"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    @property
    def flags(self):
        return "--jwks-url", self.url, "--jwt-issuer", self.issuer, "--jwt-audience", self.audience

    @property
    def sign_in(self):
        return SignIn(audience=self.audience, issuer=self.issuer, jwks_url=self.url)

    def rotate(self, keep_old=True):
        """Publish a new key, and sign with it."""
        self.kid = f"key-{len(self.keys) + 1}"
        self.keys[self.kid] = new_key(self.algorithm)
        self.published = [*self.published, self.kid] if keep_old else [self.kid]

    def token(self, sub="user-7", *, header=None, **claims):
        """A claim or a field of the header that is None is left out."""
        claims = {"iss": self.issuer, "aud": self.audience, **claims}
        header = {"kid": self.kid, **(header or {})}
        return signed(sub, key=self.keys[self.kid], algorithm=self.algorithm, header=header, **claims)

    def jwk(self, kid=None, **fields):
        public = self.keys[kid := kid or self.kid].public_key()
        jwk = jwt.get_algorithm_by_name(self.algorithm).to_jwk(public, as_dict=True)
        return without_nones(
            {**jwk, "kid": kid, "use": "sig", "alg": self.algorithm, "key_ops": None, **fields}
        )

    def answer(self):
        """The status and the body for one request."""
        with self._counting:
            self.fetches += 1
        if self.down:
            return 503, b"Back soon."
        body = {"keys": [self.jwk(kid) for kid in self.published]} if self.body is None else self.body
        return 200, body if isinstance(body, bytes) else json.dumps(body).encode()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        status, body = self.server.provider.answer()
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
