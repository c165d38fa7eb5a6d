from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("ledger", "0005_rakeback"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="seal",
            name="cut_off",
            field=models.DateField(null=True),
        ),
        migrations.AddIndex(
            model_name="playerrollup",
            index=models.Index(fields=["day", "table"], name="player_rollup_by_table"),
        ),
    ]
