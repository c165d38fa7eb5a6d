from django.db import models


class Counter(models.Model):
    value = models.BigIntegerField(default=0)

    def __str__(self):
        return f"Counter {self.pk}"


class Line(models.Model):
    counter = models.ForeignKey(Counter, models.PROTECT)
    amount = models.BigIntegerField()

    def __str__(self):
        return f"Line {self.pk}"
