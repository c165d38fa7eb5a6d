"""The product's site, with the bare view that a move is compared with."""
