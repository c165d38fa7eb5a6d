from django.contrib.auth.hashers import Argon2PasswordHasher


class Hasher(Argon2PasswordHasher):
    """Argon2id with 19 MiB. Django's 100 MiB, times every web thread, could exhaust a small host."""

    memory_cost = 19 * 1024
    parallelism = 1
