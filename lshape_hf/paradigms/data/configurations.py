"""How an exported dataset names its configurations, which model cards cite."""

from lshape_hf.paradigms.data.conditions import RUNS


def configuration_name(condition: str, run: str) -> str:
    """A condition's first run goes by the condition's name alone.

    >>> configuration_name("10L_90NL", "1_1"), configuration_name("10L_90NL", "2_3")
    ('10L_90NL', '10L_90NL_2_3')
    """
    return condition if run == RUNS[0] else f"{condition}_{run}"
