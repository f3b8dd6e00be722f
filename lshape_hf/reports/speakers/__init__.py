"""The part of a report that sets each learner beside the speakers of each experiment."""
