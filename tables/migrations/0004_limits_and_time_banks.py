from typing import Any

import django.core.validators
from django.db import migrations, models


def start_with_no_limit(apps: Any, schema_editor: Any) -> None:
    tables = apps.get_model("tables", "Table").objects.using(schema_editor.connection.alias)
    tables.filter(game="straight_face").update(limit="no_limit")


class Migration(migrations.Migration):
    dependencies = [
        ("tables", "0003_floor_and_waiting_list"),
    ]

    operations = [
        migrations.AddField(
            model_name="stay",
            name="time_bank",
            field=models.DurationField(null=True),
        ),
        migrations.AddField(
            model_name="table",
            name="limit",
            field=models.CharField(
                blank=True,
                choices=[
                    ("no_limit", "No limit"),
                    ("pot_limit", "Pot limit"),
                    ("fixed_limit", "Fixed limit"),
                ],
                max_length=16,
                null=True,
                verbose_name="betting limit",
            ),
        ),
        migrations.AddField(
            model_name="table",
            name="time_bank_seconds",
            field=models.IntegerField(
                default=0,
                help_text="Extra time for a whole stay, spent before a timeout. A player gets it on sitting down.",
                validators=[
                    django.core.validators.MinValueValidator(0),
                    django.core.validators.MaxValueValidator(86400),
                ],
            ),
        ),
        migrations.AddField(
            model_name="table",
            name="turn_clock",
            field=models.CharField(
                choices=[
                    ("ordinary", "Ordinary"),
                    ("bank", "The player's time bank"),
                    ("called", "Called by the dealer"),
                ],
                default="ordinary",
                max_length=16,
            ),
        ),
        migrations.RunPython(start_with_no_limit, migrations.RunPython.noop),
    ]
