"""Changes to an object, addressed as driftgate's reports address fields: `spec.containers[name=web].image`.

The same edit serves as an operator's patch to a live object and as a change between two versions of a chart.
"""

import copy
import re
from dataclasses import dataclass

STEP = re.compile(r'\["(?P<quoted>[^"]+)"\]|\[(?P<key>\w+)=(?P<value>[^\]]+)\]|(?P<plain>[^.\[]+)')


def steps(path):
    """A string for a map key; a (key, value) pair for a list element."""
    return [m["quoted"] or m["plain"] or (m["key"], m["value"]) for m in STEP.finditer(path)]


def child(node, step):
    if node is None:
        return None
    if isinstance(step, str):
        return node.get(step)
    return next((element for element in node if str(element.get(step[0])) == step[1]), None)


def field(obj, path):
    """The value at path, or None."""
    for step in steps(path):
        obj = child(obj, step)
    return obj


def covers(actual, wanted):
    """Equal, but for the keys that the API server's defaulting adds."""
    if isinstance(wanted, dict) and isinstance(actual, dict):
        return all(covers(actual.get(key), value) for key, value in wanted.items())
    if isinstance(wanted, list) and isinstance(actual, list):
        return len(actual) == len(wanted) and all(map(covers, actual, wanted))
    return actual == wanted


@dataclass
class Put:
    path: str
    value: object

    def apply(self, obj):
        *parents, last = steps(self.path)
        for step, following in zip(parents, [*parents[1:], last]):
            if child(obj, step) is None:
                obj[step] = {} if isinstance(following, str) else []
            obj = child(obj, step)
        value = copy.deepcopy(self.value)
        if isinstance(last, str):
            obj[last] = value
        elif (element := child(obj, last)) is not None:
            obj[obj.index(element)] = value
        else:
            obj.append(value)

    def shows_in(self, obj):
        return covers(field(obj, self.path), self.value)


@dataclass
class Append:
    path: str
    value: object

    def apply(self, obj):
        Put(self.path, [*(field(obj, self.path) or []), self.value]).apply(obj)

    def shows_in(self, obj):
        return any(covers(element, self.value) for element in field(obj, self.path) or [])


@dataclass
class Drop:
    path: str

    def apply(self, obj):
        *parents, last = steps(self.path)
        for step in parents:
            obj = child(obj, step)
        if isinstance(last, str):
            del obj[last]
        else:
            obj.remove(child(obj, last))

    def shows_in(self, obj):
        return field(obj, self.path) is None


def edited(obj, *edits):
    result = copy.deepcopy(obj)
    for edit in edits:
        edit.apply(result)
    return result
