from itertools import product
from statistics import fmean

import pytest

from lshape_hf.paradigms.data import DataSpec
from lshape_hf.paradigms.data.audit import audit, usual_order
from lshape_hf.paradigms.items import Item, Source


def items_of(*orders):
    return [Item(tuple(Source("a", cell) for cell in order), "T") for order in orders]


def test_each_pair_of_cells_has_its_own_usual_order():
    assert usual_order(items_of("AB", "AB", "BA", "CA", "CA", "A")).share == 4 / 5
    assert usual_order(items_of("A", "B")) is None


@pytest.mark.parametrize("count", range(1, 8))
def test_chance_is_the_mean_over_all_possible_orders(count):
    found = [usual_order(items_of(*orders)) for orders in product(["AB", "BA"], repeat=count)]
    assert found[0].by_chance == pytest.approx(fmean(order.share for order in found))


def test_the_audit_tells_the_two_orders_apart():
    shuffled, fixed = (audit(DataSpec(verbs=10, source_order=order)) for order in ("random", "published"))
    order = shuffled.parts["train"].usual_order
    assert order.share == pytest.approx(order.by_chance, abs=0.03)
    assert any(line.startswith("  train 100% (by chance") for line in fixed.lines())
