"""Connected components, by union-find."""

from collections.abc import Hashable, Iterable, Mapping


def connected[Member: Hashable](keys: Mapping[Member, Iterable[Hashable]]) -> list[list[Member]]:
    """Group the members that have a key in common, directly or through others, keeping their order."""
    parents = list(range(len(keys)))

    def root(index: int) -> int:
        while parents[index] != index:
            parents[index] = parents[parents[index]]
            index = parents[index]
        return index

    owners: dict[Hashable, int] = {}
    for index, its_keys in enumerate(keys.values()):
        for key in its_keys:
            parents[root(index)] = root(owners.setdefault(key, index))
    groups: dict[int, list[Member]] = {}
    for index, member in enumerate(keys):
        groups.setdefault(root(index), []).append(member)
    return list(groups.values())
