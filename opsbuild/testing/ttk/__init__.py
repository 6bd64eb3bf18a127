"""What runs the rows of TTK's case files. formats/ttk.py reads them."""
