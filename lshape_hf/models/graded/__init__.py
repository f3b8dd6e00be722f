"""A learner that gives every form a graded rating."""
