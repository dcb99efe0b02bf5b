"""`evaluate` and `tune`: did augmenting help, against plain copies?"""
