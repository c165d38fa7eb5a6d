import segno


def qr_image(text: str) -> str:
    """A `src` for an image. It is drawn here, since what it holds is secret, and on white for dark mode."""
    return segno.make_qr(text).svg_data_uri(scale=5, light="white")
