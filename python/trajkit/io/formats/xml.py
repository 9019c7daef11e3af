"""The elements of an XML file, by their names without a prefix. No entity is expanded."""

from collections.abc import Collection, Iterator
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from trajkit.io.errors import NoTrajectories

_BLOCK_BYTES = 1 << 18


def elements_of(text: bytes, root: str, names: Collection[str]) -> Iterator[Element]:
    """Those with these names, each once it is whole. Clear one that is done with, to free its memory."""
    # Some exporters put spaces before the declaration.
    text = text.lstrip()
    if not text:
        raise NoTrajectories("the file is empty")
    parser, builder = expat.ParserCreate(), TreeBuilder()
    whole: list[Element] = []

    def refuse(name: str, *_: object) -> None:
        raise ValueError(f'it declares the XML entity "{name}", and those are not expanded; remove its DOCTYPE')

    def start_root(name: str, attributes: dict[str, str]) -> None:
        if name.rpartition(":")[2] != root:
            raise ValueError(f"its root element is <{name}>, not <{root}>")
        parser.StartElementHandler = start
        start(name, attributes)

    def start(name: str, attributes: dict[str, str]) -> None:
        builder.start(name.rpartition(":")[2], attributes)

    def end(name: str) -> None:
        if (element := builder.end(name)).tag in names:
            whole.append(element)

    parser.EntityDeclHandler, parser.StartElementHandler, parser.EndElementHandler = refuse, start_root, end
    parser.CharacterDataHandler, parser.buffer_text = builder.data, True
    for begin in range(0, len(text), _BLOCK_BYTES):
        try:
            parser.Parse(text[begin : begin + _BLOCK_BYTES], begin + _BLOCK_BYTES >= len(text))
        except expat.ExpatError as error:
            raise ValueError(f"it is cut short, or is not XML: {error}") from None
        yield from whole
        whole.clear()
