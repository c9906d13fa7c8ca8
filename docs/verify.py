"""Check a JSON Lines export without legger: verify.py EXPORT KEY [SEAL].

Needs `pip install blake3 pynacl`. format.md gives the rules. Stored files and
cosignatures are not checked, and only the fields that the chain rests on.
"""

import json
import sys
from base64 import b64decode, b64encode
from hashlib import sha256
from pathlib import Path
from typing import Any

from blake3 import blake3
from nacl.exceptions import BadSignatureError
from nacl.signing import VerifyKey


def need(holds: object, otherwise: str) -> None:
    if not holds:
        raise ValueError(otherwise)


def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    need(len(dict(pairs)) == len(pairs), "a JSON key appears twice")
    return dict(pairs)


def root(ids: list[bytes]) -> bytes:
    if len(ids) == 1:
        return sha256(b"\0" + ids[0]).digest()
    left = 1 << (len(ids) - 1).bit_length() - 1
    return sha256(b"\1" + root(ids[:left]) + root(ids[left:])).digest()


def verify(export: str, key: str, seal_file: str = "") -> str:
    origin, _, typed = key.split("+", 2)
    signer = VerifyKey(b64decode(typed)[1:])
    ids: list[bytes] = []
    absent: set[int] = set()
    lines = Path(export).read_text("utf-8-sig").split("\n")
    for seq, text in enumerate(filter(str.strip, lines)):
        try:
            line = json.loads(text, object_pairs_hook=unique)
            need(line.keys() <= {"event", "salt", "sig", "text"}, "an unsigned field")
            event, prev = line["event"], ids[-1] if ids else bytes(32)
            need(event["v"] == 1, "another format version")
            need((event["seq"], event["prev"]) == (seq, prev.hex()), "out of place")
            need((event["type"] == "run.created") == (seq == 0), "not created once")
            need(seq or event["data"]["key"] == key, "signed by another key")
            body = json.dumps(
                event, sort_keys=True, separators=(",", ":"), ensure_ascii=False
            )
            ids.append(blake3(body.encode()).digest())
            signer.verify(b"legger/event/v1\0" + ids[-1], bytes.fromhex(line["sig"]))
            if "text" in line or "salt" in line:
                salt = bytes.fromhex(line["salt"])
                found = blake3(salt + line["text"].encode()).hexdigest()
                need(len(salt) == 16 and found == event.get("text_hash"), "wrong text")
            elif "text_hash" in event:
                absent.add(seq)
            if event["type"] == "content.erased":
                absent -= set(event["data"].get("events", []))
        except (
            ValueError,
            KeyError,
            TypeError,
            AttributeError,
            BadSignatureError,
        ) as e:
            raise ValueError(f"e/{seq}: {e!r}") from e
    need(ids, "e/0: there are no events")
    sealed = "no seal was given, so a cut tail cannot be ruled out"
    if seal_file:
        seal = Path(seal_file).read_text("utf-8-sig").splitlines()
        note = "".join(f"{part}\n" for part in seal[:3]).encode()
        signer.verify(note, b64decode(seal[4].split()[2])[4:])
        size = int(seal[1])
        need(seal[0] == origin and size > 0, "the seal is of another run")
        need(size <= len(ids), f"e/{len(ids)}: the tail was cut")
        need(b64encode(root(ids[:size])).decode() == seal[2], "history was rewritten")
        sealed = f"the first {size} match the seal"
    need(not absent, f"e/{min(absent, default=0)}: its text is gone, and not erased")
    return f"{len(ids)} events are intact and signed by that key; {sealed}"


if __name__ == "__main__":
    if len(sys.argv) not in (3, 4):
        sys.exit(__doc__)
    try:
        print(verify(*sys.argv[1:]))
    except (ValueError, IndexError, OSError, BadSignatureError) as failure:
        sys.exit(f"FAILED {failure}")
