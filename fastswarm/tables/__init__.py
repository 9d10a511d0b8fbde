"""Reading and writing tables, typing their columns, and giving columns and rows their roles. No kernels."""
