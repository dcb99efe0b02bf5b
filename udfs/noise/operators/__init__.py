"""The noise operators: one function for each entry of `conf/operators.py`.

An operator changes the word and returns True. It returns False, with the word as it was, only if
it cannot change it. That contract is what makes `rate` exact.
"""
