"""How the admin writes dates: to the second, since disputes turn on them."""

DATE_FORMAT = "j M Y"
DATETIME_FORMAT = "j M Y, H:i:s"
