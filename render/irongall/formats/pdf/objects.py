"""The numbered objects that a PDF is made of."""

from collections.abc import Iterable, Iterator
from typing import BinaryIO

from zlib_ng import zlib_ng

# Objects that are referred to before they are written.
CATALOG, PAGES, FIRST_PAGE, RESOURCES, STATES, INFO, PROFILE, RECORD = range(1, 9)

_LEVEL = 3


class ObjectFile:
    """Writes a PDF's objects as they come, and the table of their offsets at the end."""

    def __init__(self, file: BinaryIO) -> None:
        self._file, self._last = file, RECORD
        self._offsets: dict[int, int] = {}
        file.write(b"%PDF-1.6\n%\xe2\xe3\xcf\xd3\n")

    def new_number(self) -> int:
        self._last += 1
        return self._last

    def put(self, content: str, number: int = 0) -> int:
        """Write an object, and return its number."""
        number = number or self.new_number()
        self._offsets[number] = self._file.tell()
        self._file.write(f"{number} 0 obj\n{content}\nendobj\n".encode())
        return number

    def stream(self, entries: str, chunks: Iterable[bytes], number: int = 0) -> int:
        """Compress and write a stream, and return its object's number."""
        return self.packed_stream(entries, _compressed(chunks), number)

    def packed_stream(self, entries: str, packed: Iterable[bytes], number: int = 0) -> int:
        """Write a zlib stream. Its length is known only afterward, so is an object of its own."""
        number, length, file = number or self.new_number(), self.new_number(), self._file
        self._offsets[number] = file.tell()
        dictionary = f"<<{entries}/Filter/FlateDecode/Length {length} 0 R>>"
        file.write(f"{number} 0 obj\n{dictionary}\nstream\n".encode())
        start = file.tell()
        file.writelines(packed)
        size = file.tell() - start
        file.write(b"\nendstream\nendobj\n")
        self.put(str(size), length)
        return number

    def finish(self, more_of_the_trailer: str = "") -> None:
        start, count = self._file.tell(), self._last + 1
        rows = "".join(f"{self._offsets[number]:010} 00000 n \n" for number in range(1, count))
        trailer = f"<</Size {count}/Root {CATALOG} 0 R/Info {INFO} 0 R{more_of_the_trailer}>>"
        table = f"xref\n0 {count}\n0000000000 65535 f \n{rows}"
        self._file.write(f"{table}trailer\n{trailer}\nstartxref\n{start}\n%%EOF\n".encode())


def as_text(text: str) -> str:
    """Any text as a PDF's string."""
    return f"<feff{text.encode('utf-16-be', 'replace').hex()}>"


def as_name(text: str) -> str:
    """Any text as a PDF's name."""
    return "/" + "".join(chr(n) if bytes([n]).isalnum() else f"#{n:02x}" for n in text.encode())


def _compressed(chunks: Iterable[bytes]) -> Iterator[bytes]:
    packer = zlib_ng.compressobj(_LEVEL)
    yield from map(packer.compress, chunks)
    yield packer.flush()
