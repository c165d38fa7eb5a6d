"""Everything that changes a table.

Callers use `seating`, `moves`, `waiting`, `excluding`, `floor`, `setup` and `clock`. Each of those opens
`road.changing`, and the other modules are the steps taken inside it.
"""
