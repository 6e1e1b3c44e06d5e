"""The types that are sent as JSON, each as its name and its fields' names on the wire."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from pice_core.seams.files import File
from pice_core.seams.routes.facts import Shape

_STORED_ONLY = ("@Entity", "Generated<")  # a table's type, whose fields are renamed with its columns
_COMMENT = re.compile(r"^[ \t]*(?://|/?\*|#(?!\[)).*", re.M)


class Spelling(NamedTuple):
    """How one language declares such a type. A field's last group that matches is its name."""

    files: str
    keywords: tuple[str, ...]
    type: str  # with the groups `name` and `body`
    field: str


_TO_THE_BRACE = r"(?P<body>(?:\n(?!\}).*)*)"
_WIRE_TYPES = r"(?i:dto|model|schema|type|interface|api|response|request|resource|entit|service|client|payload)"
_SPELLINGS = {
    "go": Spelling("", ('json:"',), rf"type (?P<name>\w+) struct \{{{_TO_THE_BRACE}", r'json:"(\w[\w-]*)'),
    "rust": Spelling(
        "",
        ("erialize",),
        rf"erialize.*\n(?:[#/ )].*\n)*(?:pub\S* )?struct (?P<name>\w+).*\{{{_TO_THE_BRACE}",
        r'\brename = "([\w-]+)".*\n(?:\s*#.*\n)*.*|serde\(skip(?:_serializing)?\).*\n.*|^ {4}(?:pub\S* )?(?:r#)?(\w+):',
    ),
    "java": Spelling(
        _WIRE_TYPES,
        ("class ", "record "),
        r"\b(?:class|record) (?P<name>[A-Z]\w*\b(?<!Controller)(?<!Service)(?<!Impl))"
        r"(?P<body>.*(?:\n(?![\w ]*\b(?:class|record) [A-Z]).*)*)",
        r'@JsonProperty\((?:value = )?"([\w-]+)"[^;,]*|@JsonIgnore\b[^;]*'
        r"|^\s+(?:private|public|protected) (?:final )?(?!static)[\w.<>\[\], ]+ (\w+)(?: =.*)?;"
        r"|(?:^\s+|\A\(|, )(?:@\w+(?:\(.*?\))? )*[\w.<>\[\]]+ (\w+)(?=,|\s*\)\s*(?:\{\s*\}|implements))",
    ),
    "python": Spelling(
        "",
        ("pydantic", "Serializer", "Schema", "Base):", "def to_dict", "def serialize", "def to_json"),
        r"\nclass (?P<name>\w+)\((?!.*table=True).*\):(?P<body>(?:\n(?:[ \t].*)?)*)",
        r"""^ {4}\w+:.*alias=["'](\w+)|^ {4}(?!model_config)([a-z]\w*)(?:: (?!Mapped)| = (?:serializers|fields|ma)\.)"""
        r"""|(?:^ {8}fields = [\[(]|^ {12}|(?<=["'],) )["'](\w+)["'](?=[,\])])"""
        r"""|^ {12}["'](\w+)["']: self\.""",
    ),
    "javascript": Spelling(
        _WIRE_TYPES,
        ("interface ", "type ", "Dto", "DTO", "z.object"),
        r"(?:interface|type|class(?= \w+(?i:dto))|const(?= \w+ = z\.object)) (?P<name>\w+).*\{" + _TO_THE_BRACE,
        r"""^(?:\t|  |    )(?:readonly |public )?["']?(\w+)["']?[?!]?:""",
    ),
    "php": Spelling(
        "Resource|Transformer",
        ("function toArray", "function transform"),
        r"\n(?:final )?class (?P<name>\w+)(?P<body>(?s:.*))",
        r"""^ {12}["'](\w+)["']\s*=>""",
    ),
    "ruby": Spelling(
        "serializer",
        ("attribute",),
        r"class (?:\w+::)*(?P<name>\w+)(?P<body>(?s:.*))",
        r"(?:attributes? |, |,\n\s+|has_many |has_one |belongs_to ):(\w+)",
    ),
}
_compiled = cache(lambda pattern: re.compile(pattern, re.M))


def read_shapes(file: File) -> Iterator[Shape]:
    spelling = _SPELLINGS.get(file.language)
    if not spelling or not _compiled(spelling.files).search(file.path) or not any(map(file.holds, spelling.keywords)):
        return
    if any(map(file.holds, _STORED_ONLY)):
        return
    for declared in _compiled(spelling.type).finditer(file.text):
        body, first = _COMMENT.sub("", declared["body"]), file.line_at(declared.start("body"))
        fields = {
            found[found.lastindex]: first + body.count("\n", 0, found.start(found.lastindex))
            for found in _compiled(spelling.field).finditer(body)
            if found.lastindex
        }
        if fields:
            yield Shape(file.path, first, file.language, declared["name"], fields)
