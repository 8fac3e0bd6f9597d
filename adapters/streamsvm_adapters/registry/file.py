"""The schema that `--schema` names."""

import base64
import subprocess
import sys
import tempfile
from pathlib import Path

from pydantic_core import from_json

from streamsvm.errors import SettingsError
from streamsvm_adapters.messages.schemas import SchemaText, require_protobuf
from streamsvm_adapters.wording import plain


def read_schema(given: str) -> SchemaText:
    """An Avro schema or a JSON Schema; or Protobuf's source or descriptor set, and after a colon
    the message type, unless the file has only one."""
    name, colon, message = given.rpartition(":")
    path, message = (
        (Path(name), message) if colon and not Path(given).exists() else (Path(given), "")
    )
    try:
        content = path.read_bytes().removeprefix(b"\xef\xbb\xbf")
        if path.suffix == ".proto":
            schema = _of_descriptors(_compiled(path), message)
        elif path.suffix in (".avsc", ".json") or content.lstrip()[:2] in (b'{"', b"{\n", b"{ "):
            schema = _of_json(content)
        else:
            schema = _of_descriptors(content, message)
        schema.reader()
    except OSError as error:
        raise SettingsError(f"--schema {path}: {error.strerror}") from None
    except ValueError as error:
        raise SettingsError(f"--schema {path}: {plain(error, 500)}") from None
    return schema


def _of_json(content: bytes) -> SchemaText:
    schema = from_json(content)
    of_json = isinstance(schema, dict) and ("$schema" in schema or schema.get("type") == "object")
    return SchemaText("JSON" if of_json else "AVRO", content.decode())


def _compiled(source: Path) -> bytes:
    """The descriptor set of a source file. Imports are sought beside it, then from here."""
    require_protobuf()
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "descriptors")
        paths = [f"-I{source.resolve().parent}", f"-I{Path.cwd()}"]
        arguments = [*paths, "--include_imports", f"-o{out}", str(source.resolve())]
        command = [sys.executable, "-P", "-m", "grpc_tools.protoc", *arguments]
        done = subprocess.run(command, capture_output=True, text=True)
        if done.returncode:
            raise ValueError("; ".join(done.stderr.strip().splitlines()))
        return out.read_bytes()


def _of_descriptors(content: bytes, message: str) -> SchemaText:
    require_protobuf()
    from google.protobuf.descriptor_pb2 import FileDescriptorSet
    from google.protobuf.message import DecodeError

    try:
        *imported, main = FileDescriptorSet.FromString(content).file
    except (DecodeError, ValueError):
        raise ValueError("not an Avro schema, a .proto file or a Protobuf descriptor set") from None
    names = [one.name for one in main.message_type]
    prefix = f"{main.package}." if main.package else ""
    if not (message or len(names) == 1):
        raise ValueError(f"add the message type after a colon: one of {', '.join(names)}")
    message = message or names[0]
    *references, text = (
        base64.b64encode(f.SerializeToString()).decode() for f in (*imported, main)
    )
    by_name = {file.name: encoded for file, encoded in zip(imported, references, strict=True)}
    full_name = prefix + message if message.partition(".")[0] in names else message
    return SchemaText("PROTOBUF", text, by_name, full_name)
