"""What files say of variables, short of a plain `Read` or `Declared`."""

from pice_core.seams.facts import Fact
from pice_core.seams.readers.facts import Need


class ConstantRead(Fact, frozen=True):
    """Of the variable that a constant in another file names."""

    constant: str
    need: Need


class Helper(Fact, frozen=True):
    """A function that reads the variable named by its argument."""

    name: str
    need: Need
    through: str = ""  # the function that it hands the name on to, which may or may not be a helper
    prefix: str = ""  # what it puts before the name


class HelperCall(Fact, frozen=True):
    """A call with a name like a variable's. It is a read if `helper` is a `Helper`, or a library's."""

    helper: str
    name: str
    usage: Need  # as far as the call itself shows
    library: Need | None
    constant: str = ""  # in place of `name`


class Field(Fact, frozen=True):
    """Of a struct or class that is filled from variables, where other files have a say."""

    name: str
    need: Need
    prefix: str = ""  # as far as its own file shows
    key: str = ""  # under which a config file may give the value instead
    base: str = ""  # the class in another file that its own extends


class SettingsClass(Fact, frozen=True):
    name: str
    prefix: str


class Prefix(Fact, frozen=True):
    """What a library is told to put before each key, to make a variable's name."""

    text: str


class Demand(Fact, frozen=True):
    """An error whose message says that a variable is missing."""

    name: str


class Mention(Fact, frozen=True):
    """A name like a variable's, whatever is done with it."""

    name: str
    need: Need  # as far as the text around it shows
    accessor: str = ""  # what stands before it: `getString(`, `env[` or `TOKEN_VAR=`
    is_local: bool = False  # its default is an address on this host
    is_read: bool = False  # by a call that is known to read variables


class ScriptRead(Fact, frozen=True):
    """A variable that a shell script takes from outside."""

    name: str
    need: Need


class SettingKeys(Fact, frozen=True):
    """The fields and keys of a file of settings. A library may fill each from the variable that ends in its name."""

    names: list[str]  # with dots where they are nested
    lines: list[int]


class Lookup(Fact, frozen=True):
    """Of a key by its path: `config("mail.from")`, or `.Values.image.tag` in a chart."""

    name: str
    need: Need
