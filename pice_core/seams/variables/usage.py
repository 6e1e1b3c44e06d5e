"""How badly code needs a variable, judged by what it does with the value."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING

from pice_core.seams.patterns import Match
from pice_core.seams.readers.facts import Need
from pice_core.seams.regexes import regex
from pice_core.seams.syntax import option, positional

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_TRANSPARENT = (
    "parenthesized_expression",
    "parenthesized_statements",
    "argument",
    "expression_list",
    "cast_expression",
    "literal_element",
)
_ARGUMENTS = ("arguments", "argument_list")
_BINARY = ("binary_expression", "boolean_operator", "binary", "elvis_expression", "comparison_operator")
_NEGATIONS = ("unary_expression", "not_operator", "unary", "unary_op_expression")
_MEMBERS = ("member_expression", "attribute", "field_expression", "call", "method_invocation", "navigation_expression")
_CALLS = ("call", "call_expression", "method_invocation", "function_call_expression")
_BRANCHES = ("if_statement", "elif_clause", "if", "unless", "if_modifier", "unless_modifier", "if_expression")
_CHOICES = ("ternary_expression", "conditional_expression", "conditional", "let_condition", "switch_statement", "case")
_ASSIGNMENTS = (
    *("assignment", "assignment_expression", "assignment_statement", "variable_declarator", "short_var_declaration"),
    *("named_expression", "var_spec", "let_declaration", "augmented_assignment_expression", "operator_assignment"),
)
STOPS = regex(
    r"\b(?:throw|raise|abort|die|bail!|[pP]anic[f!]?|exit|Exit|Fatal\w*|errors\.New|Errorf|anyhow!)(?!\w)"
    r"|\breturn (?:\S+, )?Err|(?<![.\w])error\("
)
NOTHING = regex(r"""None|nil|null|undefined|""|''|``""")
_STOPS_AT_ONCE = regex(rf"(?:\(\(\) => \{{\s*)?(?:{STOPS.pattern}|throw\w+\(|missing\w*\()")
_IN_PRODUCTION = regex(
    r"""(?i)[\w.]*(?:env|mode) ?===? ?["']prod\w*["']|is_?prod\w*|Rails.env.production\?|not \w*\.?debug"""
)
_CONVERTS = regex(
    r"(?:\w+\.)*(?:Number|parse(?:Int|Float)|Atoi|Parse(?:Int|Bool|Duration)|str|String|ofNullable|TrimSpace|trim)"
)
_NEEDS_A_VALUE = regex(
    r"int|float|Path|json\.loads|new URL|Integer|(?:Integer|Long)\.\w+|(?:\w+\.)?(?:require|check)No[nt]Null"
    r"|(?i:assert)[\w.]*|invariant|throw_unless|(?:require|ensure|must)(?!\w*Else)\w*|z\.string"
)
_TESTS_A_VALUE = regex(
    r"bool|Boolean|empty|isset|len|filter_var|(?:\w+\.)?(?:Or|is[A-Z]\w*|has[A-Z]\w*|cast|\w*[dD]efault\w*|coalesce)"
    r"|[\w.]*(?i:or_?(?:none|null|else)|nullelse|optional|maybe|bool|truthy|flag)\w*"
)
_INSISTS = regex(r"expect|unwrap|orElseThrow|context|with_context|ok_or\w*|required|wrap_err\w*")
_FALLS_BACK = regex(r"unwrap_or\w*|or|or_else|orElse\w*|map_or\w*|default")
_ASKS = regex(r"\w+\?|is_\w+|is[A-Z]\w+|to_i|to_s|equals\w*")
_CONNECTS = regex(r"^new (?!Error)|(?:[cC]onnect|[cC]lient|Dial|create_engine|from_url|fetch)\w*$|\.New\w*$|\.new$")
_VITAL_OPTION = regex(r"(?:api_?key|secret(?:_?key)?|client_?secret|connection_?string)\s*[:=]", re.I)
_IS_LOGGED = regex(r"log|print|puts|debug|throw|raise", re.I)
_GUARDS = ("try_statement", "begin", "method", "rescue_modifier")
_CATCHES = regex(r"(?:except\b(?::|[^\n]*(?:KeyError|Exception))|rescue(?: KeyError| nil| *$))(?s:.*)", re.M)
_STOPS_ON_ERR = regex(r"Err\(\w*\)\s*=>[^,]*(?:panic!|bail!|exit|return Err)")
_ENDS_BY_INSISTING = regex(r"\)\s*\.(?:ok_or\w*|expect|context)\([^;]*\)\??;?$")
_FOLLOWING_STATEMENTS = 8
_FOLLOWING_CHARS = 20_000


def is_assigned_to(node: SgNode) -> bool:
    parent = node.parent()
    return bool(parent and parent.kind() in _ASSIGNMENTS and parent.field("left") == node)


def _is_kept(node: SgNode) -> bool:
    """It is the whole of an assignment's value."""
    parent = node.parent()
    return bool(parent and parent.kind() in _ASSIGNMENTS and not is_assigned_to(node))


def refuses_nothing(read: SgNode) -> bool:
    """Its value, be it a default, is kept and then checked, and the program stops if there is none."""
    node = read
    while (parent := node.parent()) and parent.kind() in (*_TRANSPARENT, *_MEMBERS, *_CALLS, *_BINARY):
        node = parent
    return bool(
        parent
        and _is_kept(node)
        and _as_assigned(parent) == "required"
        and _within_branches(read, "required") == "required"
    )


def need_of(match: Match, given: int = 1) -> Need:
    """`given` is how many arguments the call has when it has no default."""
    data, defaults = match.rule.data, positional(match.arguments)[given:]
    if block := match.arguments and match.node.field("block"):
        return "required" if STOPS.search(block.text()) else "defaulted"
    if flag := match.arguments and option(match, "required|optional"):
        return "required" if (flag[0] == "required") == (flag[1].text().lower() == "true") else "defaulted"
    if defaults or (match.arguments and option(match, "default|fallback|defaultValue")):
        is_nothing = any(NOTHING.fullmatch(default.text()) for default in defaults)
        return "required" if is_nothing and refuses_nothing(match.node) else "defaulted"
    return data.get("need") or usage_of(match.node, raises=data.get("raises", False), asks=data.get("asks", False))


def usage_of(read: SgNode, *, raises: bool = False, asks: bool = False) -> Need:
    """`raises`: the read itself fails when the variable is not set. `asks`: it only tells whether it is."""
    need = "required" if raises else _in_condition(read, read.text()) if asks else _of_value(read, read.text())
    return _within_branches(read, need, raises=raises)


def _within_branches(read: SgNode, need: Need, *, raises: bool = False) -> Need:
    """The need that is left, given the branches that the read is in."""
    if need not in ("required", "plain"):
        return need
    child = read
    for ancestor in read.ancestors():
        kind = ancestor.kind()
        handler = raises and kind in _GUARDS and _CATCHES.search(ancestor.text())
        if handler and not STOPS.search(handler[0]):
            return "tested" if "KeyError" in handler[0] or kind == "rescue_modifier" else "sometimes"
        is_branch = kind in (*_BRANCHES, *_CHOICES) and child != (condition := _condition(ancestor))
        if is_branch and child != ancestor.field("initializer") and not _is_always_taken(ancestor, condition, child):
            return "sometimes" if need == "required" else "tested"  # only some deployments come this way
        child = ancestor
    return need


def _is_always_taken(branch: SgNode, condition: SgNode | None, arm: SgNode) -> bool:
    """Where the program is deployed."""
    text = condition.text().strip("()") if condition and arm != branch.field("alternative") else ""
    return "__name__" in text or (bool(_IN_PRODUCTION.fullmatch(text)) and not branch.kind().startswith("unless"))


def _condition(branch: SgNode) -> SgNode | None:
    is_python_choice = branch.kind() == "conditional_expression" and not branch.field("condition")
    return branch.named_children()[1] if is_python_choice else branch.field("condition")


def _of_value(node: SgNode, spelled: str) -> Need:
    if (parent := node.parent()) is None:
        return "plain"
    kind = parent.kind()
    if kind in _TRANSPARENT:
        return _of_value(parent, spelled)
    if kind in ("non_null_expression", "try_expression") or parent.text().endswith((" as string", ")!!")):
        need = _of_value(parent, spelled)
        return "required" if need == "plain" else need
    if kind in ("as_expression", "await_expression"):
        return _of_value(parent, spelled)
    if kind in _ARGUMENTS and (call := parent.parent()):
        return _as_argument(call, call.text().partition("(")[0], spelled)
    if kind in _MEMBERS and parent.named_children()[0] == node:
        return _as_receiver(node, parent, spelled)
    if kind in _BINARY:
        return _as_operand(node, parent, spelled)
    if kind in _NEGATIONS or (kind in _BRANCHES and parent.field("condition") == node):
        return _in_condition(node, spelled)
    if kind in _CHOICES and parent.text()[len(node.text()) :].lstrip().startswith("?:"):
        return "required" if STOPS.match(parent.children()[-1].text()) else "defaulted"
    if kind in _CHOICES or kind == "expression_switch_statement":
        return "tested"
    if kind in ("template_substitution", "interpolation") and not _IS_LOGGED.search(_statement_of(parent)):
        return "required"
    if kind in ("pair", "keyword_argument", "keyed_element") and _VITAL_OPTION.match(parent.text()):
        is_passed = any(ancestor.kind() in _ARGUMENTS for ancestor in parent.ancestors()[:5])
        return "required" if is_passed else "plain"
    if kind == "assert_statement" or (kind == "let_declaration" and _stops_otherwise(parent)):
        return "required"
    if kind == "keyed_element":
        return _as_field(parent)
    if kind == "match_expression":
        return "required" if _STOPS_ON_ERR.search(parent.text()) else "tested"
    return _as_assigned(parent) if kind in _ASSIGNMENTS else "plain"


def _stops_otherwise(declaration: SgNode) -> bool:
    """Rust's `let Ok(value) = ... else { ... }`."""
    return bool((otherwise := declaration.field("alternative")) and STOPS.search(otherwise.text()))


def _as_field(entry: SgNode) -> Need:
    """Of a Go struct, which is often checked once it is whole."""
    whole, field = entry.ancestors()[-1].text(), re.escape(entry.named_children()[0].text())
    check = re.search(rf'\.{field} ([=!])= ""[^{{\n]*\{{([^}}]*)', whole)
    return "plain" if not check else "required" if check[1] == "=" and STOPS.search(check[2]) else "tested"


def _as_argument(call: SgNode, callee: str, spelled: str) -> Need:
    if _NEEDS_A_VALUE.fullmatch(callee):
        return "required"
    if _TESTS_A_VALUE.fullmatch(callee):
        return _in_condition(call, spelled)
    if _CONVERTS.fullmatch(callee):
        return _of_value(call, spelled)
    is_first = call.text()[len(callee) + 1 :].lstrip().startswith(spelled)
    return "required" if is_first and _CONNECTS.search(callee) else "plain"


def _statement_of(node: SgNode) -> str:
    return next((a.text() for a in node.ancestors() if a.kind().endswith("statement")), "")[:40]


def _as_receiver(node: SgNode, member: SgNode, spelled: str) -> Need:
    after = member.text()[len(node.text()) :].strip()
    method = re.split(r"[( ]", after.lstrip("?&.\n "))[0]
    outer = member.parent()
    call = outer if outer and outer.kind() in _CALLS and outer.named_children()[0] == member else member
    if _INSISTS.fullmatch(method):
        return "required"
    if _FALLS_BACK.fullmatch(method):
        return "required" if STOPS.search(call.text()) else "defaulted"
    if _ASKS.fullmatch(method):
        return _in_condition(call, spelled)
    if method == "ok":  # from a Result to an Option, which may yet be insisted on
        rest = next((node.text() for node in call.ancestors() if node.kind() not in (*_MEMBERS, *_CALLS)), "")
        return "required" if _ENDS_BY_INSISTING.search(rest) and "unwrap_or" not in rest else "tested"
    need = _of_value(call, spelled)
    if need == "required" and after.startswith(("?.", "&.")):  # the rest of the chain is skipped too
        return "required" if refuses_nothing(node) else "tested"
    if need != "plain":
        return need
    return "tested" if after.startswith(("?", "&")) or method == "presence" else "required"  # a method of nothing fails


def _as_operand(node: SgNode, operation: SgNode, spelled: str) -> Need:
    operator, right = operation.children()[1].text(), operation.children()[-1]
    if operator in ("+", ".", "%"):
        return "plain"
    if operator not in ("||", "??", "or", "?:"):
        return _in_condition(operation, spelled)
    if right == node:
        return "tested"
    is_refused = NOTHING.fullmatch(right.text()) and refuses_nothing(node)
    return "required" if is_refused or _STOPS_AT_ONCE.match(right.text()) else "defaulted"


def _in_condition(node: SgNode, spelled: str) -> Need:
    branch = next((a for a in node.ancestors()[:6] if a.kind() in _BRANCHES), None)
    return "required" if branch and _stops_without(branch, re.escape(spelled)) else "tested"


def _stops_without(branch: SgNode, value: str) -> bool:
    """Whether this `if` ends the program, or the call, whenever the value is missing."""
    condition, body = branch.field("condition"), branch.field("consequence") or branch.field("body")
    if not (condition and body and STOPS.search(body.text())) or re.search(r"\bif\b", body.text()):
        return False
    parts = re.split(r"\s*(?:&&|\band\b)\s*", condition.text().removeprefix("("))
    text, *other_conditions = [part for part in parts if not _IN_PRODUCTION.fullmatch(part.rstrip(")"))] or [""]
    if other_conditions:
        return False
    if " not in " in value.replace("\\", ""):
        return True
    if branch.kind().startswith("unless"):
        return bool(re.fullmatch(rf"{value}(?:\.present\?)?", text))
    nothing = r"""(?:""|''|None|nil|null|undefined|false|0)"""
    missing = rf"(?:!|not |empty\(|[bB]lank\(|[eE]mpty\()\s*\(?{value}|{value}\)?\s*(?:===?|is)\s*{nothing}"
    return bool(
        re.search(rf"err != nil|{missing}|{value}&?\.(?:nil\?|blank\?|empty\?|is_?[eE]mpty|isBlank|is_err)", text)
    )


def _after(statement: SgNode) -> Iterator[SgNode]:
    node: SgNode | None = statement
    while node and (node := node.next()):
        if node.is_named():
            yield node


def _as_assigned(assignment: SgNode) -> Need:
    """Looks at the statements that follow, for a check on the value or a default for it."""
    if assignment.kind() == "named_expression":
        return _in_condition(assignment, assignment.text())
    names = re.findall(r"[$@]?[A-Za-z_][\w.]*", assignment.named_children()[0].text())
    is_parsed = bool(re.search(r"strconv\.|\.Parse", assignment.text()))  # then nothing is an error too
    if not (names := [name for name in names if name != "_" and (name != "err" or is_parsed)]):
        return "plain"
    value = rf"(?<![\w.])(?:{'|'.join(map(re.escape, names))})\b"
    statement = assignment
    while (parent := statement.parent()) and parent.kind().endswith(
        ("declaration", "expression_statement", "export_statement")
    ):
        statement = parent
    is_initializer = parent is not None and parent.kind() in _BRANCHES and parent.field("initializer") == statement
    start = statement.range().end.index - parent.range().start.index if parent else 0
    scope = parent.text()[start : start + _FOLLOWING_CHARS] if parent else ""
    if not (is_initializer or any(name in scope for name in names)):
        return "plain"
    following = [parent] if parent and is_initializer else list(islice(_after(statement), _FOLLOWING_STATEMENTS))
    for later in following:
        branch = later.named_children()[0] if later.kind() == "expression_statement" else later
        condition = branch.field("condition") if branch.kind() in _BRANCHES else None
        if condition and re.search(value, condition.text()):
            return "required" if _stops_without(branch, value) else "tested"
        if re.match(rf"(?:[aA]ssert|invariant|Objects.requireNonNull\b)[\w.]*\W+{value}", later.text()):
            return "required"
    is_checked = re.search(rf"(?:\bif\b[^\n]*|!|&&\s*){value}|{value}\s*(?:\|\||&&|\?|or\b|[!=]=)", scope)
    return "tested" if is_checked else "plain"
