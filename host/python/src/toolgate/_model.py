"""Posts to a model's server. This is the only place that uses a key."""

import ipaddress
import urllib.parse
import urllib.request
from contextlib import suppress
from functools import cache

import urllib3

from ._options import ModelCall, ModelReply

_MOST_BYTES = 8 << 20
# A shorter key is a placeholder, and may be an ordinary word of the reply.
_SHORTEST_KEY = 8
_RETRIES = urllib3.Retry(
    total=2,
    allowed_methods=["POST"],
    status_forcelist=[408, 409, 429, *range(500, 600)],
    backoff_factor=0.5,
    raise_on_status=False,
)


def post(call: ModelCall, key: str) -> ModelReply:
    key, url = key.strip(), urllib3.util.parse_url(call.url)
    host, is_secure = url.host or "", url.scheme == "https"
    headers = dict(call.headers)
    if not key and is_secure and call.provider == "anthropic":
        raise ValueError("ANTHROPIC_API_KEY is not set")
    if not (key.isascii() and key.isprintable()):
        raise ValueError("the key holds a character that a header cannot")
    # A key never crosses a network in the clear.
    if key and (is_secure or _is_loopback(host)):
        headers |= {"x-api-key": key} if call.provider == "anthropic" else {"authorization": f"Bearer {key}"}

    def masked(text: str) -> str:
        """A server may repeat the key in its complaint."""
        return text.replace(key, "[masked]") if len(key) >= _SHORTEST_KEY else text

    # A proxy can only drop what TLS protects, but could forge a verdict in the clear.
    proxy = urllib.request.getproxies().get("https") if is_secure and not urllib.request.proxy_bypass(host) else None
    try:
        with _connections(proxy).urlopen(
            "POST",
            call.url,
            body=call.body.encode(),
            headers=headers,
            timeout=call.timeout,
            retries=_RETRIES,
            redirect=False,
            preload_content=False,
        ) as response:
            body = response.read(_MOST_BYTES)
    except urllib3.exceptions.HTTPError as error:
        raise OSError(masked(f"the request to {host} failed: {error}")) from None
    if len(body) == _MOST_BYTES:
        raise OSError("its reply has 8 MiB or more")
    return ModelReply(response.status, masked(body.decode(errors="replace")))


@cache
def _connections(proxy: str | None) -> urllib3.PoolManager:
    if not proxy:
        return urllib3.PoolManager()
    login = urllib.parse.unquote(urllib3.util.parse_url(proxy).auth or "") or None
    return urllib3.ProxyManager(proxy, proxy_headers=urllib3.make_headers(proxy_basic_auth=login))


def _is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    return host == "localhost"
