"""Tables, and the people and rounds at them."""
