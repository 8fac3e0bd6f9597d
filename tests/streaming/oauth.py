"""An OAuth provider on loopback, and the settings of a broker that trusts it."""

import base64
import json
import time
from urllib.parse import parse_qs

from joserfc import jwt
from joserfc.jwk import RSAKey

from scripts.registry import JsonServer

CLIENT, SECRET = "svm", "right-s3cret"
_LISTENER = "listener.name.sasl_plaintext"


class Provider(JsonServer):
    """Gives signed tokens that last `lifetime` seconds."""

    def __init__(self):
        super().__init__()
        self.authorization = "Basic " + base64.b64encode(f"{CLIENT}:{SECRET}".encode()).decode()
        self.lifetime = 600
        self._key = RSAKey.generate_key(2048, {"kid": "one", "alg": "RS256", "use": "sig"})

    def token(self):
        now = int(time.time())
        claims = {
            "sub": CLIENT,
            "iat": now,
            "exp": now + self.lifetime,
            "aud": "kafka",
            "iss": "us",
        }
        return jwt.encode({"alg": "RS256", "kid": "one"}, claims, self._key)

    def answer(self, path, query, body):
        if parse_qs(body.decode()) != {"grant_type": ["client_credentials"], "scope": ["read"]}:
            return 400, {"error": "invalid_scope"}
        return 200, {"access_token": self.token(), "expires_in": self.lifetime}

    def broker_settings(self, folder):
        """For a listener named SASL_PLAINTEXT, which ends a session when its token expires."""
        keys = folder / "jwks.json"
        keys.write_text(json.dumps({"keys": [self._key.as_dict(private=False)]}))
        package = "org.apache.kafka.common.security.oauthbearer"
        properties = {
            f"{_LISTENER}.sasl.enabled.mechanisms": "OAUTHBEARER",
            f"{_LISTENER}.oauthbearer.connections.max.reauth.ms": 3_600_000,
            f"{_LISTENER}.oauthbearer.sasl.jaas.config": (
                f"{package}.OAuthBearerLoginModule required;"
            ),
            f"{_LISTENER}.oauthbearer.sasl.server.callback.handler.class": (
                f"{package}.OAuthBearerValidatorCallbackHandler"
            ),
            "sasl.oauthbearer.jwks.endpoint.url": keys.as_uri(),
            "sasl.oauthbearer.expected.audience": "kafka",
            "sasl.oauthbearer.expected.issuer": "us",
            "sasl.oauthbearer.clock.skew.seconds": 0,
        }
        allowed = f"-Dorg.apache.kafka.sasl.oauthbearer.allowed.urls={keys.as_uri()}"
        return {"properties": properties, "java_options": [allowed]}
