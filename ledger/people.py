"""The type of a user, for apps that know the user model only through `AUTH_USER_MODEL`."""

from typing import TypeAlias

from django.contrib.auth.models import AbstractUser

Person: TypeAlias = AbstractUser
